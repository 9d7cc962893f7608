// Fills a warehouse with made-up documents of a real crawl's size and spread, and with the requests and verdicts that go with them.
import { withSession } from '../dist/api/session.js';
import { seed } from '../dist/index.js';

const ROWS_AN_INSERT = 50_000;

/** Words of 2 to 8 letters, in which the common ones are far more common. Texts are slices of it. */
const WORDS = `(SELECT arrayStringConcat(arrayMap(at -> substring(
  translate(toString(cityHash64(floor(pow(30000, cityHash64(at) / pow(2, 64))))), '0123456789', 'etaoinsrhl'),
  1, 2 + at % 7), range(400000)), ' '))`;

/** A number from 0 to 1 for each row and name, the same in every run. */
const chance = (name) => `(cityHash64(n, '${name}') / pow(2, 64))`;
const idOf = (number) => `lower(hex(sipHash128(toUInt64(${number}))))`;
const oneOf = (name, ...values) =>
  `[${values.map((value) => `'${value}'`)}][toUInt8(1 + ${values.length} * pow(${chance(name)}, 3))]`;

const pages = (from, count) => `FROM (SELECT number AS n, ${idOf('n')} AS id, 'default' AS job,
  concat('www.site', toString(floor(pow(50000, ${chance('host')}))), '.test') AS host,
  concat('https://', host, '/articles/', toString(n), '/a-title-in-its-path') AS url,
  toUInt32(400 * pow(50, ${chance('size')})) AS size,
  substring(${WORDS}, 1 + cityHash64(n) % 2000000, size) AS body, left(body, 50) AS heading,
  intDiv(size, 6) AS words, intDiv(size, 4) AS tokens,
  round(1 - pow(${chance('quality')}, 3), 4) AS quality, round(${chance('edu')} * ${chance('more')}, 4) AS edu,
  now64(3) - toIntervalSecond(cityHash64(n) % 600000) AS at FROM numbers(${from}, ${count}))`;

const documents = (rows) => `INSERT INTO corpus_rows
    (id, job, url, host, title, text, language, word_count, token_count, format, published_at, fetched_at, scores)
  SELECT id, job, url, host, heading, body, ${oneOf('language', 'en', 'de', 'zh', 'fr', 'es', 'ja', 'ru', 'pt')}, words,
    tokens, 'html', if(n % 3 = 0, NULL, at - toIntervalDay(toUInt32(7000 * pow(${chance('age')}, 2)))), at,
    map('quality', quality, 'edu', edu) ${rows}`;

const kept = (rows) => `INSERT INTO verdicts_rows (id, job, url, host, verdict, decided_at, scores)
  SELECT id, job, url, host, 'kept', at, map('quality', quality, 'edu', edu) ${rows}`;

const dropped = (
  rows,
) => `INSERT INTO verdicts_rows (id, job, url, host, verdict, detail, text, page, draft, decided_at, value)
  SELECT id, job, url, host,
    ${oneOf('verdict', 'too-short', 'duplicate', 'near-duplicate', 'low-score', 'language', 'repeat', 'review')} AS verdict,
    multiIf(endsWith(verdict, 'duplicate'), ${idOf(`pow(100000, ${chance('owner')})`)},
      verdict = 'low-score', 'edu: under 0.1', verdict = 'review', 'too-short: under 50', ''),
    body, concat('{"url":"', url, '","title":"', heading, '","rest":"', repeat(id, 12), '","token_count":', tokens, '}'),
    if(verdict = 'review', concat('{"document":{"title":"', heading, '","text":"', body, '"}}'), ''),
    at, edu / 10 ${rows}`;

const fetches = (
  rows,
) => `INSERT INTO fetches_rows (id, job, url, host, domain, outcome, status, latency_ms, started_at)
  SELECT id, job, url, host, host, 'ok', 200, 50 + n % 400, at ${rows}`;

/** Half as many pages again are dropped, and still have their text. */
export async function fillCorpus(place, count) {
  // It makes the data folder and the job. No worker runs, so nothing is fetched.
  await seed({ ...place, seeds: ['http://site.test/'] });
  await withSession(place, 'reader', async ({ backends: { warehouse } }) => {
    for (let from = 0; from < count; from += ROWS_AN_INSERT) {
      const size = Math.min(ROWS_AN_INSERT, count - from);
      const [own, others] = [pages(from, size), pages(count + from, size >> 1)];
      for (const insert of [documents(own), kept(own), dropped(others), fetches(own), fetches(others)])
        await warehouse.render(`${insert} SETTINGS max_block_size = 8192`, 'Null');
    }
  });
}
