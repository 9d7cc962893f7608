/** The claims that have left Redis. Not for users' queries. */
export const spilledClaimsTable = [
  // Rows are looked up by random keys, so each costs a granule and a compressed block. Both are small.
  `CREATE TABLE IF NOT EXISTS spilled_claims (
    space LowCardinality(String),
    key String,
    id String,
    value String CODEC(ZSTD(1)),
    frozen_at UInt64
  ) ENGINE = ReplacingMergeTree(frozen_at) ORDER BY (space, key, id)
  SETTINGS index_granularity = 256, min_compress_block_size = 4096`,
];
