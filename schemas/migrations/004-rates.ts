export const rateTables = [
  `CREATE TABLE IF NOT EXISTS host_windows_rows (
    host String,
    domain String,
    source LowCardinality(String),
    window_start DateTime64(3, 'UTC'),
    window_end DateTime64(3, 'UTC'),
    requests UInt32,
    refused UInt32,
    errors UInt32,
    causes Map(String, UInt32),
    latency_p50_ms UInt32,
    latency_p95_ms UInt32,
    latency_p99_ms UInt32,
    bytes UInt64,
    kept UInt32
  ) ENGINE = ReplacingMergeTree PARTITION BY toYYYYMM(window_start) ORDER BY (host, window_start, source)`,
  `CREATE VIEW IF NOT EXISTS host_windows AS SELECT
    host, domain, window_start, window_end,
    sum(w.requests) AS requests, sum(w.refused) AS refused, sum(w.errors) AS errors,
    (refused + errors) / greatest(requests, 1) AS error_rate, sumMap(w.causes) AS causes,
    max(w.latency_p50_ms) AS latency_p50_ms, max(w.latency_p95_ms) AS latency_p95_ms,
    max(w.latency_p99_ms) AS latency_p99_ms, sum(w.bytes) AS bytes, sum(w.kept) AS kept
  FROM host_windows_rows AS w FINAL GROUP BY host, domain, window_start, window_end`,
  // Quantiles do not add up, so a domain shows those of its slowest host.
  `CREATE VIEW IF NOT EXISTS domain_windows AS SELECT
    domain, window_start, window_end, count() AS hosts,
    sum(w.requests) AS requests, sum(w.refused) AS refused, sum(w.errors) AS errors,
    (refused + errors) / greatest(requests, 1) AS error_rate, sumMap(w.causes) AS causes,
    max(w.latency_p50_ms) AS latency_p50_ms, max(w.latency_p95_ms) AS latency_p95_ms,
    max(w.latency_p99_ms) AS latency_p99_ms, sum(w.bytes) AS bytes, sum(w.kept) AS kept
  FROM host_windows AS w GROUP BY domain, window_start, window_end`,

  `CREATE TABLE IF NOT EXISTS rates_rows (
    host String,
    rate Float64,
    connections UInt32,
    reason LowCardinality(String),
    breaker LowCardinality(String),
    decided_at DateTime64(3, 'UTC'),
    expires_at DateTime64(3, 'UTC')
  ) ENGINE = ReplacingMergeTree PARTITION BY toYYYYMM(decided_at) ORDER BY (host, decided_at)`,
  'CREATE VIEW IF NOT EXISTS rates AS SELECT * FROM rates_rows FINAL',
];
