/** A result that repeats has the same outcome, so any of its rows may stand. */
export const resultTables = [
  `CREATE TABLE IF NOT EXISTS results_rows (
    id String,
    url String,
    job LowCardinality(String),
    metadata Map(String, String),
    outcome LowCardinality(String),
    reason LowCardinality(String),
    detail String,
    final_url String,
    document_id Nullable(String),
    decided_at DateTime64(3, 'UTC')
  ) ENGINE = ReplacingMergeTree ORDER BY (job, url, id)`,
  'CREATE VIEW IF NOT EXISTS results AS SELECT * FROM results_rows FINAL',
];
