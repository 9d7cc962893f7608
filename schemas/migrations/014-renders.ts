export const renderTables = [
  `CREATE TABLE IF NOT EXISTS renders_rows (
    fetch_id String,
    job LowCardinality(String),
    url String,
    host String,
    cause LowCardinality(String),
    outcome LowCardinality(String),
    detail String,
    requests UInt32,
    refused UInt32,
    text_before UInt32,
    text_after UInt32,
    duration_ms UInt32,
    rendered_at DateTime64(3, 'UTC')
  ) ENGINE = ReplacingMergeTree PARTITION BY toYYYYMM(rendered_at) ORDER BY (host, url, fetch_id)`,
  'CREATE VIEW IF NOT EXISTS renders AS SELECT * FROM renders_rows FINAL',
];
