export const freshnessTables = [
  // A withdrawal is a newer row that replaces the document, and with it the text.
  'ALTER TABLE corpus_rows ADD COLUMN IF NOT EXISTS withdrawn Bool DEFAULT false',
  'CREATE OR REPLACE VIEW corpus AS SELECT * EXCEPT withdrawn FROM corpus_rows FINAL WHERE NOT withdrawn',

  `CREATE TABLE IF NOT EXISTS milestones_rows (
    id String,
    job LowCardinality(String),
    round LowCardinality(String),
    url String,
    step LowCardinality(String),
    reached_at DateTime64(3, 'UTC'),
    due_at Nullable(DateTime64(3, 'UTC')),
    earliness UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Milli(reached_at)))
  ) ENGINE = ReplacingMergeTree(earliness) ORDER BY (job, round, id, step)`,
  `CREATE VIEW IF NOT EXISTS planned_urls AS
    SELECT job, round, id, any(url) AS url, minIf(reached_at, step = 'planned') AS planned_at,
      minIfOrNull(reached_at, step = 'stored') AS stored_at, min(due_at) AS due_at
    FROM milestones_rows FINAL GROUP BY job, round, id HAVING countIf(step = 'planned') > 0`,
  // A URL that moved to another site is planned again there, and a trap was never worth planning.
  `CREATE VIEW IF NOT EXISTS completion AS
    SELECT job, round, min(planned_at) AS started_at, min(round_due_at) AS deadline, count() AS planned,
      countIf(stored_at <= round_due_at) AS stored, stored / planned AS rate
    FROM (SELECT *, min(due_at) OVER (PARTITION BY job, round) AS round_due_at FROM planned_urls)
    WHERE stored_at IS NOT NULL OR id NOT IN (SELECT id FROM verdicts WHERE verdict IN ('redirect', 'trap'))
    GROUP BY job, round`,
];
