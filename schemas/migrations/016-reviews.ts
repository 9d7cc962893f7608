/** A decision in review, with the page as it was before, by which the decision is undone and learnt from. */
export const reviewTables = [
  `CREATE TABLE IF NOT EXISTS reviews_rows (
    id String,
    fetch_id String,
    job LowCardinality(String),
    url String,
    host String,
    decision LowCardinality(String),
    doubt String,
    value Nullable(Float64),
    draft String,
    decided_at DateTime64(3, 'UTC')
  ) ENGINE = ReplacingMergeTree(decided_at) ORDER BY (job, id)`,
  "CREATE VIEW IF NOT EXISTS reviews AS SELECT * FROM reviews_rows FINAL WHERE decision != 'undone'",
];
