import { documentId } from '../../urls/identity.ts';
import { MARKUP, NOON } from './stored-crawl.ts';

/** It would end the report's data, open a comment and run, if it were ever taken as markup. */
export const CRAWLED = `</script><!--<script>${MARKUP} $& \u2028 𝄞`;
const DAY_MS = 86_400_000;

const rowOf = (job, host, path) => {
  const url = `http://${host}/${path}`;
  return { id: documentId(job, url), job, url, host };
};

const documentOf = (n) => ({
  ...rowOf(n % 5 === 0 ? 'shop' : 'news', `site${Math.floor(Math.sqrt(n))}.test`, `${n}/${encodeURIComponent(MARKUP)}`),
  title: `${CRAWLED} ${n}`,
  text: `${CRAWLED} ${'The river runs on. '.repeat(400)}Here it ends.`,
  language: ['en', 'en', 'de', 'zh', '', MARKUP][n % 6],
  word_count: 40 + n * 7,
  token_count: 100 + ((n * 37) % 900),
  published_at: n % 4 === 0 ? null : NOON - n * 20 * DAY_MS,
  fetched_at: NOON - (n % 3) * DAY_MS,
  scores: { quality: (20 + (n % 81)) / 100, ...(n % 2 === 0 && { edu: n / 300 }) },
});

/** Stores the documents of the jobs `news` and `shop`, and the pages that were kept out. Some rows are outdated. */
export async function storeCorpus(warehouse) {
  const documents = Array.from({ length: 300 }, (_, n) => documentOf(n));
  const replaced = documents.slice(0, 20).map((row) => ({ ...row, language: 'fr', fetched_at: row.fetched_at - 1 }));
  const withdrawn = documents.slice(-10).map(({ id, job }) => ({ id, job, fetched_at: NOON + 1, withdrawn: true }));
  const dropped = (count, verdict, more) =>
    Array.from({ length: count }, (_, n) => ({
      ...rowOf('news', 'site0.test', `${verdict}/${n}`),
      ...{
        verdict,
        text: CRAWLED,
        page: JSON.stringify({ title: CRAWLED, metadata: n === 1 ? { token_count: '7' } : {}, token_count: 10 + n }),
      },
      ...more?.(n),
    }));
  const verdicts = [
    ...documents.slice(0, -10).map(({ id, job, url, host }) => ({ id, job, url, host, verdict: 'kept' })),
    ...dropped(9, 'too-short', (n) => ({ detail: 'under 50', value: n })),
    ...dropped(20, 'low-score', (n) => ({ detail: 'quality: under 0.2', value: n / 100 })),
    ...dropped(7, 'duplicate', (n) => ({ detail: documents[n < 5 ? 1 : 2].id })),
    ...dropped(1, 'near-duplicate', () => ({ detail: documents[1].id })),
    ...dropped(2, 'blocked-keyword', () => ({ detail: CRAWLED })),
    ...dropped(3, 'language', () => ({ text_expires_at: Date.now() - 1 })),
  ].map((row) => ({ decided_at: NOON, text_expires_at: Date.now() + DAY_MS, ...row }));
  for (const rows of [replaced, documents, withdrawn]) await warehouse.insert('corpus_rows', rows);
  await warehouse.insert('verdicts_rows', verdicts);
}
