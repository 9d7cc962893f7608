/**
 * A document's life. Each fetch of its URL brings a draft or a deletion, and they may reach the curate stage out of
 * order or more than once. So the stage keeps one record for each document, with the time of the latest fetch that it
 * has dealt with. An earlier fetch changes nothing, and the same one gives the same writes again.
 *
 * One fetch can also be judged anew, when other pages or the settings have changed. SQL keeps the row with the latest
 * `fetched_at`, so each new outcome is stamped a millisecond after the last.
 */
import { splitFingerprints } from '../duplicates/fingerprints.ts';

/** `forgotten` and `rejected` are out of the corpus but keep their claims, so that the text cannot come back under another URL. */
const STATUSES = ['kept', 'duplicate', 'deleted', 'forgotten', 'repeat', 'rejected'] as const;

export type Status = (typeof STATUSES)[number];

export interface DocumentState {
  status: Status;
  /** The time of the fetch that this follows from. */
  at: number;
  /** The `fetched_at` under which this outcome is published. */
  stamp: number;
  /** The time of the fetch that last took it out of the corpus, or zero. */
  withdrawnAt: number;
  isListing: boolean;
  /** Those that it holds, or for a duplicate those that it asked for. */
  fingerprints: Buffer;
  /** The keys of the passages that it holds. */
  passages: bigint[];
}

export const NO_FINGERPRINTS: Buffer = Buffer.alloc(0);

export const HOLDS_NOTHING = { isListing: false, fingerprints: NO_FINGERPRINTS, passages: [] };

/** Stands for the record of a document that format 1 may have kept. Its claims are not known. */
export const UNRECORDED: DocumentState = { status: 'kept', at: 0, stamp: 0, withdrawnAt: 0, ...HOLDS_NOTHING };

const HOLDERS: Status[] = ['kept', 'forgotten', 'rejected'];

export const heldBy = (state: DocumentState | undefined): Buffer =>
  state && HOLDERS.includes(state.status) ? state.fingerprints : NO_FINGERPRINTS;

/** The time of the fetch that a version comes from. A stored document gives its stamp, which may be a little later. */
export const fetchTimeOf = (last: DocumentState | undefined, time: number): number =>
  last && time >= last.at && time <= last.stamp ? last.at : time;

export function afterFetch(
  last: DocumentState | undefined,
  next: Omit<DocumentState, 'withdrawnAt' | 'stamp'>,
): DocumentState {
  const { status, at } = next;
  // `weir forget` names only documents that were published, and may have died before it sent their tombstones.
  const leaves = status === 'forgotten' || (status !== 'kept' && last?.status === 'kept');
  const stamp = last?.at === at ? last.stamp + Number(status !== last.status) : at;
  return { ...next, stamp, withdrawnAt: leaves ? at : (last?.withdrawnAt ?? 0) };
}

/** Whether the fetch at this time took the document out. It stays true for a replay, until the document is back. */
export const isWithdrawnBy = (state: DocumentState | undefined, at: number): boolean =>
  state !== undefined && state.status !== 'kept' && state.withdrawnAt === at;

// A stored format: the status, the three times as doubles, two single bytes, the fingerprints, and the passages' keys.
const [AT, STAMP, WITHDRAWN_AT, IS_LISTING, FINGERPRINT_COUNT, HEAD_BYTES] = [1, 9, 17, 25, 26, 27];
const HASH_BYTES = 8;

export function encodeState(state: DocumentState): Buffer {
  const { fingerprints, passages } = state;
  const passagesAt = HEAD_BYTES + fingerprints.length;
  const bytes = Buffer.allocUnsafe(passagesAt + passages.length * HASH_BYTES);
  bytes[0] = STATUSES.indexOf(state.status);
  bytes.writeDoubleBE(state.at, AT);
  bytes.writeDoubleBE(state.stamp, STAMP);
  bytes.writeDoubleBE(state.withdrawnAt, WITHDRAWN_AT);
  bytes[IS_LISTING] = Number(state.isListing);
  bytes[FINGERPRINT_COUNT] = fingerprints.length / HASH_BYTES;
  bytes.set(fingerprints, HEAD_BYTES);
  for (const [index, key] of passages.entries()) bytes.writeBigInt64BE(key, passagesAt + index * HASH_BYTES);
  return bytes;
}

export function decodeState(bytes: Buffer): DocumentState {
  const passagesAt = HEAD_BYTES + bytes.readUInt8(FINGERPRINT_COUNT) * HASH_BYTES;
  return {
    status: STATUSES[bytes.readUInt8()] as Status,
    at: bytes.readDoubleBE(AT),
    stamp: bytes.readDoubleBE(STAMP),
    withdrawnAt: bytes.readDoubleBE(WITHDRAWN_AT),
    isListing: bytes[IS_LISTING] === 1,
    fingerprints: bytes.subarray(HEAD_BYTES, passagesAt),
    passages: splitFingerprints(bytes.subarray(passagesAt)),
  };
}
