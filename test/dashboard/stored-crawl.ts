import { documentId } from '../../urls/identity.ts';

export const MARKUP = '<img src=x onerror="document.title=1"><b id="injected">Bold</b>';
export const LONG_TEXT = `${'The river runs on. '.repeat(3000)}Here it ends.`;
export const NOON = Date.parse('2026-03-02T12:00:00Z');
export const [RIVER, MOSCOW] = ['http://a.test/文章/长江', 'http://münchen.test/Москва'].map(
  (url) => new URL(url).href,
);

const rowOf = (url, job = 'news') => ({ id: documentId(job, url), job, url, host: new URL(url).hostname });

/** Stores what a small crawl of two jobs leaves behind. Its host down.test failed an hour before the rest was fetched. */
export async function storeCrawl(warehouse) {
  const kept = [
    { ...rowOf(RIVER), title: 'A long river', text: LONG_TEXT },
    { ...rowOf(MOSCOW), title: MARKUP, text: 'Über den Fluss führt\neine alte Brücke.' },
    { ...rowOf('http://a.test/mill'), title: 'The mill', text: 'It ends where the river runs.' },
    ...Array.from({ length: 20 }, (_, n) => ({
      ...rowOf(`http://b.test/${n}`, 'shop'),
      title: `Item ${n}`,
      text: 'For sale.',
    })),
  ].map((row, n) => ({ ...row, language: 'en', fetched_at: NOON - n * 1000 }));
  const page = (title) => JSON.stringify({ title });
  const verdicts = [
    ...kept.map((row) => ({ ...row, verdict: 'kept', text: '' })),
    {
      ...rowOf('http://a.test/stub'),
      verdict: 'too-short',
      value: 12,
      detail: 'under 50',
      text: 'A heron.',
      page: page('Wading birds'),
    },
    { ...rowOf('http://a.test/doubt'), verdict: 'review', value: 48, detail: 'too-short: under 50', text: 'Nearly.' },
    { ...rowOf('http://a.test/copy'), verdict: 'duplicate', detail: kept[2].id },
    { ...rowOf('http://down.test/'), verdict: 'failed', detail: 'connection-refused' },
  ].map((row) => ({ ...row, decided_at: NOON, text_expires_at: Date.now() + 3_600_000 }));
  const fetches = [
    ...kept.map((row) => ({ ...row, outcome: 'ok', status: 200, started_at: row.fetched_at })),
    ...[1, 2, 3].map((n) => ({
      ...rowOf('http://down.test/'),
      ...{
        id: `try-${n}`,
        outcome: 'error',
        reason: 'connection-refused',
        blame: 'host',
        started_at: NOON - 3_600_000 + n,
      },
    })),
  ];
  const dead = {
    ...rowOf('http://down.test/'),
    stage: 'crawl',
    reason: 'connection-refused',
    detail: 'No one listens.',
    failed_at: NOON - 3_600_000,
  };
  await warehouse.insert('corpus_rows', kept);
  await warehouse.insert('verdicts_rows', verdicts);
  await warehouse.insert('fetches_rows', fetches);
  await warehouse.insert('dead_letters_rows', [dead]);
}
