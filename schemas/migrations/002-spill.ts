/** The long tails of the frontier's queues, while Redis holds their heads. Not for users' queries. */
export const spillTables = [
  // Rows are large and read one at a time by key, hence the small granules.
  `CREATE TABLE IF NOT EXISTS frontier_chunks (
    id UUID,
    entries String CODEC(ZSTD(1))
  ) ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 32, index_granularity_bytes = 262144`,
  `CREATE TABLE IF NOT EXISTS frontier_chunks_spent (
    id UUID,
    spent_at DateTime('UTC') DEFAULT now()
  ) ENGINE = MergeTree ORDER BY spent_at TTL spent_at + INTERVAL 7 DAY`,
];
