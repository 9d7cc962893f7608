export const pageLinkTables = [
  `CREATE TABLE IF NOT EXISTS page_links_rows (
    id String,
    job LowCardinality(String),
    url String,
    host String,
    part UInt32,
    base String,
    charset LowCardinality(String),
    hrefs String,
    out_of_scope String,
    fetched_at DateTime64(3, 'UTC')
  ) ENGINE = ReplacingMergeTree(fetched_at) ORDER BY (job, id, part)`,
  'CREATE VIEW IF NOT EXISTS page_links AS SELECT * FROM page_links_rows FINAL',
];
