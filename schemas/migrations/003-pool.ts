/** Every score that an address has had. Its latest row is its present state. */
export const poolTables = [
  `CREATE TABLE IF NOT EXISTS ip_scores_rows (
    address String,
    pool LowCardinality(String),
    source LowCardinality(String),
    region LowCardinality(String),
    tags Array(String),
    tier LowCardinality(String),
    score UInt8,
    reason String,
    requests UInt32,
    success_rate Float32,
    latency_ms UInt32,
    failures_last_hour UInt32,
    load Float32,
    retires_at Nullable(DateTime64(3, 'UTC')),
    scored_at DateTime64(3, 'UTC')
  ) ENGINE = ReplacingMergeTree PARTITION BY toYYYYMM(scored_at) ORDER BY (address, scored_at)`,
  'CREATE VIEW IF NOT EXISTS ip_scores AS SELECT * FROM ip_scores_rows FINAL',
];
