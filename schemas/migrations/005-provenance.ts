/** What `weir explain` and `weir retry` need. */
export const provenanceTables = [
  `CREATE TABLE IF NOT EXISTS origins_rows (
    job LowCardinality(String),
    url String,
    host String DEFAULT extract(url, '^https?://(\\\\[[^\\\\]]+\\\\]|[^:/]+)'),
    kind LowCardinality(String),
    parent String,
    anchor String,
    seed String,
    depth UInt32,
    priority Float32,
    found_at DateTime64(3, 'UTC')
  ) ENGINE = ReplacingMergeTree ORDER BY (host, url, job)`,
  'CREATE VIEW IF NOT EXISTS origins AS SELECT * FROM origins_rows FINAL',

  `CREATE TABLE IF NOT EXISTS robots_files_rows (
    origin String,
    text String,
    fetched_at DateTime64(3, 'UTC')
  ) ENGINE = ReplacingMergeTree(fetched_at) ORDER BY origin`,
  'CREATE VIEW IF NOT EXISTS robots_files AS SELECT * FROM robots_files_rows FINAL',

  // A letter that was requeued is replaced by a marked row, until its URL fails again.
  'ALTER TABLE dead_letters_rows ADD COLUMN IF NOT EXISTS requeued Bool DEFAULT false',
  'CREATE OR REPLACE VIEW dead_letters AS SELECT * EXCEPT requeued FROM dead_letters_rows FINAL WHERE NOT requeued',
];
