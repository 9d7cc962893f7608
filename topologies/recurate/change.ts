import type { StoredPage } from '../../corpus/curation/stored-pages.ts';
import { isWriteTo, type Write } from '../../schemas/topic.ts';
import { topics } from '../../schemas/topics.ts';

export interface Change {
  /** `relabelled` is a dropped page that stays out, under another verdict or with more masked. */
  kind: 'withdrawn' | 'restored' | 'changed' | 'relabelled' | 'failed';
  url: string;
  /** The page's verdict from now on. */
  verdict: string;
}

export type Tally = Record<Change['kind'], number> & {
  /** The first few changes. */
  examples: Change[];
};

export const emptyTally = (): Tally => ({
  withdrawn: 0,
  restored: 0,
  changed: 0,
  relabelled: 0,
  failed: 0,
  examples: [],
});

/** What the curate stage's writes about a stored page would change, if anything. */
export function changeOf({ page, document, verdict: last }: StoredPage, writes: Write[]): Change | undefined {
  const { url } = page;
  const next = writes.findLast((each) => isWriteTo(topics.verdicts, each))?.value;
  if (!next) return undefined;
  const { verdict, text } = next;
  if (verdict === 'failed') return { kind: 'failed', url, verdict };
  if (verdict === 'kept') return { kind: document ? 'changed' : 'restored', url, verdict };
  if (document) return { kind: 'withdrawn', url, verdict };
  // A page that gave items keeps that verdict for as long as its text is dropped.
  const isSame = (verdict === last?.verdict || last?.verdict === 'items') && text === page.text;
  return isSame ? undefined : { kind: 'relabelled', url, verdict };
}
