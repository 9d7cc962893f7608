import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Curator } from '../../corpus/curation/curator.ts';
import { contentHashOf, draftFromJson } from '../../corpus/draft.ts';
import { signatureOf } from '../../corpus/duplicates/signature.ts';
import { decide } from '../../corpus/review/decide.ts';
import { tokenize } from '../../corpus/tokens.ts';
import { verdictOf } from '../../urls/reports.ts';
import { MemoryClaims } from '../support/memory-claims.ts';
import { paragraphs } from '../support/paragraphs.ts';

const FETCHED_AT = Date.UTC(2026, 0, 1);

function pageOf(verdictName, url = 'http://a.test/post', at = FETCHED_AT, seed = 1) {
  const doubt = verdictName === 'review' ? 'too-short: under 50' : '';
  const verdict = verdictOf({ job: 'a', url }, { verdict: verdictName, detail: doubt }, at);
  const text = paragraphs(seed, 3).join('\n\n');
  const document = {
    ...verdict,
    title: '',
    text,
    content_hash: contentHashOf(text),
    fetched_at: new Date(at).toISOString(),
  };
  const draft = { link: { url, round: '', again: '' }, document, ...signatureOf(document, tokenize(text)) };
  return { verdict, doubt, value: null, draft: { ...draft, is_restored: doubt === '' } };
}

const fetched = ({ draft }) => ({ ...draft, is_restored: false });

/** Takes the actions one after another, each from what the last one stored, and gives what they send to curate. */
function versionsOf(first, actions) {
  let page = first;
  const versions = actions.flatMap((action) => {
    const change = decide(page, action, 1000, FETCHED_AT);
    if (!change) return [];
    page = { ...page, verdict: change.verdict, last: change.review, draft: draftFromJson(change.review.draft) };
    return change.version ?? [];
  });
  return { versions, decision: page.last?.decision ?? 'undone' };
}

test('the last decision holds, in whatever order and however often the curate stage hears of each', async () => {
  const actions = fc.array(fc.constantFrom('accept', 'reject', 'undo'), { minLength: 1, maxLength: 6 });
  const order = fc.array(fc.nat(), { maxLength: 8 });
  const holds = fc.asyncProperty(fc.constantFrom('review', 'kept'), actions, order, async (verdict, actions, order) => {
    const page = pageOf(verdict);
    const curator = await Curator.open(new MemoryClaims());
    const { versions, decision } = versionsOf(page, actions);
    const all = verdict === 'kept' ? [fetched(page), ...versions] : versions;
    const heard = all.length > 0 ? [...order.map((pick) => all[pick % all.length]), ...all.toReversed()] : [];
    const status = (await curator.decide(heard)).at(-1)?.status;
    expect(status === 'kept').toBe(decision === 'accepted' || (decision === 'undone' && verdict === 'kept'));
  });
  await fc.assert(holds, { seed: 1, numRuns: 150 });
});

test('a rejected text comes back neither from a later fetch nor under another URL, but a new text does', async () => {
  const page = pageOf('kept');
  const curator = await Curator.open(new MemoryClaims());
  const later = (url, seed) => fetched(pageOf('kept', url, FETCHED_AT + 60_000, seed));
  const decisions = await curator.decide([
    fetched(page),
    fetched(pageOf('kept', 'http://b.test/copy')),
    ...versionsOf(page, ['reject']).versions,
    later('http://a.test/post', 1),
    later('http://c.test/copy', 1),
    later('http://a.test/post', 2),
  ]);
  expect(decisions.map(({ status }) => status)).toEqual([
    'kept',
    'duplicate',
    'rejected',
    'rejected',
    'duplicate',
    'kept',
  ]);
  expect(decisions[2].orphans).toEqual([]);
});

test('a decision overturns no rule, and a block page can only be rejected', () => {
  const last = { decision: 'accepted', decided_at: 0 };
  const effects = (verdict, action) => {
    const { verdict: next, version } = decide({ ...pageOf(verdict), last }, action, 1000, FETCHED_AT);
    return [next?.verdict, version !== undefined];
  };
  expect(effects('blocked-keyword', 'undo')).toEqual([undefined, false]);
  expect(effects('blocked-domain', 'reject')).toEqual([undefined, false]);

  const blockPage = { ...pageOf('review'), draft: undefined };
  expect(decide(blockPage, 'accept', 1000, FETCHED_AT)).toBeUndefined();
  expect(decide(blockPage, 'reject', 1000, FETCHED_AT)).toMatchObject({
    verdict: { verdict: 'rejected' },
    version: undefined,
  });
});
