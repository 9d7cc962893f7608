import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { reviewedPages } from '../../api/reviewed-pages.ts';
import { withSession } from '../../api/session.ts';
import { reviewContextOf } from '../../api/sources.ts';
import { forget, heldPages, review, status } from '../../dist/index.js';
import { topics } from '../../schemas/topics.ts';
import { reviewPages } from '../../topologies/review.ts';
import { documentId } from '../../urls/identity.ts';
import { storePages } from '../support/archived.ts';
import { paragraphs } from '../support/paragraphs.ts';
import { scratchFolder } from '../support/scratch.ts';
import { article } from '../support/watching.ts';

const urlOf = (name) => `http://a.test/${name}`;

test('with no worker, decisions reach SQL and weir.corpus, are undone, and are examples to learn from', async () => {
  const steps = [{ name: 'mark', document: ({ title }) => ({ title: `${title}!` }) }];
  const options = { data: join(scratchFolder(), 'data'), env: {}, config: '/dev/null', steps };
  const pages = { kept: article(1, 'Kept'), held: article(2, 'Held', 47), doubtful: article(3, 'Doubtful', 46) };
  const byUrl = Object.entries(pages).map(([name, html]) => [urlOf(name), html]);
  const htmlOf = (...texts) => `<html lang="en"><article><p>${texts.join('</p><p>')}</p></article></html>`;
  const [post, brief] = [paragraphs(1, 3), `${paragraphs(2, 1)} That was all of the news today.`];
  byUrl.push(
    ['http://b.test/post', htmlOf(...post)],
    ['http://b.test/brief', htmlOf(brief)],
    ['http://b.test/front', htmlOf(post[0], brief)],
  );
  const nameOf = (text) => Object.keys(pages).find((name) => pages[name].includes(text));
  await storePages(Object.fromEntries(byUrl), { ...options, keepDropped: '1ms' });

  await withSession(options, 'reader', async (session) => {
    const context = reviewContextOf(session);
    const select = (sql) => context.warehouse.select(sql);
    const publish = vi.spyOn(context.records, 'publish');
    async function after(action, name) {
      publish.mockClear();
      await reviewPages(action, [{ job: 'default', id: documentId('default', urlOf(name)) }], context);
      const [{ verdict, detail }] = await select(`SELECT verdict, detail FROM verdicts WHERE url = '${urlOf(name)}'`);
      const sent = publish.mock.calls.flat(2).filter(({ topic }) => topic === topics.corpus);
      const titles = (await select("SELECT title FROM corpus WHERE host = 'a.test' ORDER BY title")).map(
        ({ title }) => title,
      );
      return [`${verdict} ${detail}`.trim(), titles.join(' '), sent.map(({ value }) => value?.title ?? null)];
    }
    const labels = async () =>
      (await reviewedPages(options)).map(({ text, label }) => `${nameOf(text)} ${label}`).sort();
    const documents = () => select('SELECT * EXCEPT (fetched_at, stored_at) FROM corpus ORDER BY id');
    const before = await documents();

    expect(await after('accept', 'held')).toEqual(['kept accepted', 'Held! Kept!', ['Held!']]);
    expect(await after('undo', 'held')).toEqual(['review too-short: under 50', 'Kept!', [null]]);
    expect(await after('accept', 'kept')).toEqual(['kept accepted', 'Kept!', []]);
    expect(await after('reject', 'kept')).toEqual(['rejected', '', [null]]);
    expect(await labels()).toEqual(['kept 0']);
    expect(await after('undo', 'kept')).toEqual(['kept', 'Kept!', ['Kept!']]);
    expect(await documents()).toEqual(before);
    expect(await labels()).toEqual([]);

    expect(await review('reject', { ...options, rule: 'too-short', host: 'a.test' })).toBe(2);
    expect(await review('undo', { ...options, urls: [urlOf('held')] })).toBe(1);
    expect(await heldPages({ ...options, host: 'a.test' })).toMatchObject([
      { title: 'Held', doubt: 'too-short: under 50', value: 47 },
    ]);
    expect(await after('accept', 'held')).toEqual(['kept accepted', 'Held! Kept!', ['Held!']]);
    expect(await labels()).toEqual(['doubtful 0', 'held 1']);

    await forget([urlOf('doubtful')], options);
    expect(await select('SELECT DISTINCT url FROM reviews_rows ORDER BY url')).toEqual([
      { url: urlOf('held') },
      { url: urlOf('kept') },
    ]);

    const front = () => select("SELECT verdict FROM verdicts WHERE url = 'http://b.test/front'");
    expect(await front()).toEqual([{ verdict: 'kept' }]);
    expect(await review('accept', { ...options, host: 'b.test' })).toBe(1);
    expect(await front()).toEqual([{ verdict: 'repeat' }]);
    // What was published waits for a sink, but it is stored already, so nothing has gone wrong.
    expect((await status(options)).account.level).toBe('idle');
  });
});
