/** Append-only: each visit adds rows. Only a replay, which gives the same id, replaces one. */
export const itemTables = [
  `CREATE TABLE IF NOT EXISTS items_rows (
    id String,
    job LowCardinality(String),
    rule LowCardinality(String),
    url String,
    host String,
    fields String,
    metadata Map(String, String),
    fetch_id String,
    fetched_at DateTime64(3, 'UTC')
  ) ENGINE = ReplacingMergeTree ORDER BY (job, rule, url, fetched_at, id)`,
  'CREATE VIEW IF NOT EXISTS items AS SELECT * FROM items_rows FINAL',
];
