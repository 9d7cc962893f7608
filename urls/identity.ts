import { hash } from 'node:crypto';
import type { Link } from '../schemas/records/link.ts';
import { urlIdentity } from './url.ts';

/** Stays the same for every version of a page. */
export const documentId = (job: string, url: string): string =>
  hash('sha256', `${job} ${urlIdentity(url)}`).slice(0, 32);

/** The first 8 bytes of SHA-256, signed. Node gives the hash as text sooner than as a buffer. */
export const hash64 = (text: string): bigint => BigInt.asIntN(64, BigInt(`0x${hash('sha256', text).slice(0, 16)}`));

/**
 * Each step left under `maxDepth` costs one fingerprint, so a link with more left than this is treated as unlimited.
 */
const MAX_TRACKED_DEPTH = 16;

/**
 * What the seen set holds for a link. The first fingerprint decides whether the link is new.
 *
 * Under `maxDepth`, a URL is recorded once for the steps that it has left, and once for each smaller number. If it is
 * later found by a shorter path, it counts as new, since its links now reach further. Without this, the order in which
 * links arrive would decide what is crawled.
 */
export function fingerprintsOf(
  { job, round, again, url, depth }: Pick<Link, 'job' | 'round' | 'again' | 'url' | 'depth'>,
  maxDepth = Infinity,
): [bigint, ...bigint[]] {
  const identity = `${job} ${round} ${again} ${urlIdentity(url)}`;
  const stepsLeft = Math.max(0, maxDepth - depth);
  if (again || maxDepth === Infinity) return [hash64(identity)];
  const fewer = Array.from({ length: Math.min(stepsLeft, MAX_TRACKED_DEPTH) }, (_, steps) =>
    hash64(`${identity} ${steps}`),
  );
  return [hash64(stepsLeft < MAX_TRACKED_DEPTH ? `${identity} ${stepsLeft}` : identity), ...fewer];
}
