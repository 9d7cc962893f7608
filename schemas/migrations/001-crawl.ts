/**
 * Delivery is at least once, so each `_rows` table replaces by key and users query the `FINAL` view over it.
 */
export const crawlTables = [
  `CREATE TABLE IF NOT EXISTS corpus_rows (
    id String,
    job LowCardinality(String),
    url String,
    host String,
    title String,
    text String,
    language LowCardinality(String),
    language_score Float32,
    word_count UInt32,
    author Nullable(String),
    published_at Nullable(DateTime64(3, 'UTC')),
    canonical_url Nullable(String),
    license Nullable(String),
    format LowCardinality(String),
    seed String,
    depth UInt32,
    fetched_at DateTime64(3, 'UTC'),
    content_hash String,
    metadata Map(String, String),
    stored_at DateTime64(3, 'UTC') DEFAULT now64(3)
  ) ENGINE = ReplacingMergeTree(fetched_at) ORDER BY (job, id)`,
  'CREATE VIEW IF NOT EXISTS corpus AS SELECT * FROM corpus_rows FINAL',

  `CREATE TABLE IF NOT EXISTS fetches_rows (
    id String,
    job LowCardinality(String),
    url String,
    host String,
    domain String,
    kind LowCardinality(String),
    attempt UInt32,
    status UInt16,
    outcome LowCardinality(String),
    reason LowCardinality(String),
    blame LowCardinality(String),
    address String,
    worker LowCardinality(String),
    bytes UInt32,
    latency_ms UInt32,
    started_at DateTime64(3, 'UTC')
  ) ENGINE = ReplacingMergeTree PARTITION BY toYYYYMM(started_at) ORDER BY (host, started_at, id)`,
  'CREATE VIEW IF NOT EXISTS fetches AS SELECT * FROM fetches_rows FINAL',

  `CREATE TABLE IF NOT EXISTS verdicts_rows (
    id String,
    fetch_id String,
    job LowCardinality(String),
    url String,
    host String,
    verdict LowCardinality(String),
    value Nullable(Float64),
    detail String,
    text String TTL toDateTime(text_expires_at),
    text_expires_at DateTime64(3, 'UTC') DEFAULT decided_at + INTERVAL 7 DAY,
    draft String,
    decided_at DateTime64(3, 'UTC')
  ) ENGINE = ReplacingMergeTree(decided_at) ORDER BY (job, id)`,
  // ClickHouse clears expired text only when it next merges, which may be hours later.
  `CREATE VIEW IF NOT EXISTS verdicts AS
    SELECT * REPLACE (if(text_expires_at > now64(3), text, '') AS text) FROM verdicts_rows FINAL`,

  `CREATE TABLE IF NOT EXISTS dead_letters_rows (
    id String,
    stage LowCardinality(String),
    job LowCardinality(String),
    url String,
    host String,
    reason LowCardinality(String),
    detail String,
    history Array(Tuple(at DateTime64(3, 'UTC'), status UInt16, reason String, address String)),
    payload String,
    link String,
    failed_at DateTime64(3, 'UTC')
  ) ENGINE = ReplacingMergeTree(failed_at) ORDER BY (job, id)`,
  'CREATE VIEW IF NOT EXISTS dead_letters AS SELECT * FROM dead_letters_rows FINAL',
];
