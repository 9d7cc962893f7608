import { isDeepStrictEqual } from 'node:util';
import type { Claims } from '../../backends/claims.ts';
import type { Deletion } from '../../schemas/records/deletion.ts';
import type { Document, Draft } from '../../schemas/records/document.ts';
import { contentHashOf } from '../draft.ts';
import { splitFingerprints } from '../duplicates/fingerprints.ts';
import { withoutPassages } from '../duplicates/passages.ts';
import { countWords } from '../word-count.ts';
import { Contest, type Outcome } from './contest.ts';
import { type Orphan, orphansOf } from './copies.ts';
import { isRepeat } from './deletions.ts';
import {
  afterFetch,
  type DocumentState,
  decodeState,
  encodeState,
  fetchTimeOf,
  HOLDS_NOTHING,
  heldBy,
  isWithdrawnBy,
  NO_FINGERPRINTS,
  type Status,
  UNRECORDED,
} from './document-state.ts';
import { isDraft, ownerOf, timeOf, type Version } from './version.ts';

export interface Decision extends Pick<Outcome, 'conflict' | 'repeat' | 'affected'> {
  version: Version;
  /** A later fetch has been dealt with already, or a person has rejected this text, so this one is neither kept nor given a verdict. */
  isOutdated: boolean;
  /** What the document is now. Undefined if the URL has never given one. */
  status?: Status;
  /** What to publish. A document that was judged again and stays as it is has none. */
  document?: Document;
  /** Set if the document leaves the corpus, to the time that its withdrawal bears. */
  withdrawnAt?: number;
  /** Duplicates of this document, whose text is now free for them. */
  orphans: Orphan[];
}

type Result = Pick<Decision, 'conflict' | 'repeat' | 'affected' | 'document'> & { state?: DocumentState };

const stamped = (document: Document, stamp: number): Document =>
  Date.parse(document.fetched_at) === stamp ? document : { ...document, fetched_at: new Date(stamp).toISOString() };

/** Its scores stay those of the whole page, by which it was kept. Its tokens are counted again before it is published. */
function withoutStanding(document: Document, standing: number[]): Document {
  const text = standing.length > 0 ? withoutPassages(document.text, standing) : document.text;
  if (text === document.text) return document;
  return { ...document, text, content_hash: contentHashOf(text), word_count: countWords(text), token_count: 0 };
}

/** Whether publishing `next` would change nothing. A count of zero is yet to be made. */
const isStored = (next: Document, stored: Document): boolean =>
  isDeepStrictEqual(
    { ...next, token_count: next.token_count || stored.token_count },
    stamped(stored, Date.parse(stored.fetched_at)),
  );

/** A later fetch that finds the same text does not overturn a rejection. Only another decision does. */
function isStillRejected(version: Version, last: DocumentState): boolean {
  if (last.status !== 'rejected' || !isDraft(version) || version.is_accepted || version.is_restored) return false;
  const [exactText] = splitFingerprints(version.fingerprints);
  return exactText !== undefined && exactText === splitFingerprints(last.fingerprints)[0];
}

/** Keeps, replaces and withdraws documents, and drops duplicates and repeats. document-state.ts has the idea. */
export class Curator {
  readonly #claims: Claims;
  readonly #predatesRecords: boolean;

  static async open(claims: Claims): Promise<Curator> {
    return new Curator(claims, await claims.predatesRecords());
  }

  private constructor(claims: Claims, predatesRecords: boolean) {
    this.#claims = claims;
    this.#predatesRecords = predatesRecords;
  }

  /** Decides versions in their order, so the first of two duplicates wins. Calls must not overlap. */
  async decide(versions: Version[]): Promise<Decision[]> {
    // Records are read together, so a document's second version waits until its first is stored.
    const ids = new Set<string>();
    const repeat = versions.findIndex((version) => ids.size === ids.add(ownerOf(version).owner).size);
    const together = repeat < 0 ? versions : versions.slice(0, repeat);
    const records = await this.#claims.records(together.map(ownerOf));
    const decided = await Promise.all(together.map((version, index) => this.#decideOne(version, records[index])));
    return repeat < 0 ? decided : [...decided, ...(await this.decide(versions.slice(repeat)))];
  }

  async #decideOne(version: Version, record: Buffer | null | undefined): Promise<Decision> {
    const wasFetchedBefore = isDraft(version) ? isRepeat(version.link) : version.is_repeat;
    const last = record ? decodeState(record) : this.#unrecorded(version, wasFetchedBefore);
    const at = fetchTimeOf(last, timeOf(version));
    const isOutdated = last !== undefined && (at < last.at || isStillRejected(version, last));
    // Most URLs that give no document never had one, and are not worth a record.
    const changesNothing = isOutdated || !(last || isDraft(version) || wasFetchedBefore);
    const { state, ...result }: Result = changesNothing
      ? { state: last, affected: [] }
      : await (isDraft(version) ? this.#onDraft(version, last, at) : this.#onDeletion(version, last, at));
    // Also for an outdated version, which may be the replay of the one that let go of the text.
    const staysKept = version.revises && state?.status === 'kept';
    const orphans = last && state && !staysKept ? await orphansOf(ownerOf(version), state, this.#claims) : [];
    return {
      version,
      isOutdated,
      status: state?.status,
      ...result,
      withdrawnAt: isWithdrawnBy(state, at) ? state?.stamp : undefined,
      orphans,
    };
  }

  /** What is known of a document that has no record: format 1 kept none. */
  #unrecorded(version: Version, wasFetchedBefore: boolean): DocumentState | undefined {
    if (version.revises) return { ...UNRECORDED, at: timeOf(version), stamp: timeOf(version) };
    return this.#predatesRecords && wasFetchedBefore ? UNRECORDED : undefined;
  }

  async #onDraft(draft: Version & Draft, last: DocumentState | undefined, at: number): Promise<Result> {
    const { standing, ...outcome } = await new Contest(this.#claims, this.#predatesRecords, draft).decide(last, at);
    const { state } = outcome;
    if (state.status !== 'kept') return outcome;
    const document = stamped(withoutStanding(draft.document, standing), state.stamp);
    if (!draft.revises) return { ...outcome, document };
    // It held its passages before, so nothing has changed for others, and two documents never ask for each other for ever.
    const affected = isDeepStrictEqual(last?.passages, state.passages) ? [] : outcome.affected;
    if (isStored(document, draft.revises)) return { state, affected };
    const revised = { ...state, stamp: state.stamp + 1 };
    await this.#store(draft, revised, undefined);
    return { state: revised, affected, document: stamped(document, revised.stamp) };
  }

  async #onDeletion(deletion: Deletion, last: DocumentState | undefined, at: number): Promise<Result> {
    const { verdict } = deletion.verdict;
    const status = verdict === 'forgotten' || verdict === 'rejected' ? verdict : 'deleted';
    const fingerprints = status === 'deleted' ? NO_FINGERPRINTS : heldBy(last);
    const passages = status === 'forgotten' ? (last?.passages ?? []) : [];
    const state = afterFetch(last, { ...HOLDS_NOTHING, status, at, fingerprints, passages });
    const freed = { deleted: last, rejected: last && { ...last, fingerprints: NO_FINGERPRINTS }, forgotten: undefined };
    await this.#store(deletion, state, freed[status]);
    return { state, affected: [] };
  }

  /** Stores a record, and frees all that `freed` held. */
  async #store(version: Version, state: DocumentState, freed: DocumentState | undefined): Promise<void> {
    const record = encodeState(state);
    const earlier = { earlier: splitFingerprints(heldBy(freed)), earlierPassages: freed?.passages };
    await this.#claims.claim([
      { ...ownerOf(version), fingerprints: [], ...earlier, record: { granted: record, refused: record } },
    ]);
  }
}
