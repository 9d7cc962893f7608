/** Everyday questions, as views over the other views. */
export const everydayViews = [
  `CREATE VIEW IF NOT EXISTS domain_errors AS SELECT
    domain, toStartOfMinute(started_at) AS minute, count() AS requests,
    countIf(outcome IN ('error', 'refused')) AS failures, failures / requests AS error_rate,
    sumMapIf(map(toString(reason), toUInt64(1)), outcome IN ('error', 'refused')) AS reasons
  FROM fetches WHERE reason != 'aborted' GROUP BY domain, minute`,

  `CREATE VIEW IF NOT EXISTS address_ranking AS SELECT
    row_number() OVER (PARTITION BY pool ORDER BY tier = 'retired', score DESC, latency_ms, address) AS rank, *
  FROM (
    SELECT address, argMax(s.pool, scored_at) AS pool, argMax(s.source, scored_at) AS source,
      argMax(s.tier, scored_at) AS tier, argMax(s.score, scored_at) AS score, sum(s.requests) AS requests,
      argMax(s.success_rate, scored_at) AS success_rate, argMax(s.latency_ms, scored_at) AS latency_ms
    FROM ip_scores AS s GROUP BY address
  )`,

  `CREATE VIEW IF NOT EXISTS corpus_sources AS SELECT
    job, language, host, count() AS documents, sum(word_count) AS words, max(fetched_at) AS last_fetched_at
  FROM corpus GROUP BY job, language, host`,

  `CREATE VIEW IF NOT EXISTS host_yield AS SELECT
    job, host, sum(r) AS requests, sum(b) AS bytes, sum(d) AS documents, sum(w) AS words,
    documents / nullIf(requests, 0) AS yield, sumMap(v) AS verdicts
  FROM (
    SELECT job, host, count() AS r, sum(bytes) AS b, toUInt64(0) AS d, toUInt64(0) AS w,
      CAST(map(), 'Map(String, UInt64)') AS v FROM fetches GROUP BY job, host
    UNION ALL SELECT job, host, 0, 0, count(), sum(word_count), map() FROM corpus GROUP BY job, host
    UNION ALL SELECT job, host, 0, 0, 0, 0, sumMap(map(toString(verdict), toUInt64(1))) FROM verdicts GROUP BY job, host
  ) GROUP BY job, host`,

  `CREATE VIEW IF NOT EXISTS corpus_delay AS SELECT
    job, toStartOfMinute(fetched_at) AS minute, count() AS documents,
    quantile(0.5)(delay) AS median_seconds, quantile(0.95)(delay) AS p95_seconds, max(delay) AS max_seconds
  FROM (SELECT job, fetched_at, dateDiff('millisecond', fetched_at, stored_at) / 1000 AS delay FROM corpus)
  GROUP BY job, minute`,
];
