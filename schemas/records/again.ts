/**
 * The values of a link's `again`. It is part of what the seen set holds, so a URL passes the seen set once for each
 * value, and asking for it again is safe to replay. The values are stored, and must stay as they are.
 */
import type { Link } from './link.ts';

type Marked = Pick<Link, 'again'>;

const STANDING_SEED = 'standing';
const KNOWN = 'known';
const RETRY = 'retry ';
const COPY = 'copy ';
const REFETCH = 'refetch ';

export const again = {
  /** An ordinary link, which is fetched once in each round. */
  never: '',
  /** A scheduled job's seed, which stays in the frontier to start each round. */
  standingSeed: STANDING_SEED,
  /** A redirect that comes back from another origin to the URL at which its chain began. */
  returned: 'returned',
  /** Asks for no fetch. The job has the URL already, and the seen set must hold it for this depth too. */
  known: KNOWN,
  /** A repeat visit, by its number. */
  revisit: (number: number): string => `visit-${number}`,
  /** A dead letter that `weir retry` sends back, by the time at which it failed. */
  retry: (failedAt: string): string => RETRY + failedAt,
  /** A seed that failed in an earlier run and is given again, by the time at which it failed. */
  reseed: (failedAt: string): string => failedAt,
  /** A seed that asks to be fetched again, by its id, or a dropped URL that is back in scope, by the time. */
  refetch: (token: string | number): string => REFETCH + token,
  /** A duplicate whose original has let go of the text, by the original's id and version. */
  copy: (token: string): string => COPY + token,
};

export const isAskedAgain = (link: Marked): boolean => link.again !== again.never;

export const isStandingSeed = (link: Marked): boolean => link.again === STANDING_SEED;

export const isKnown = (link: Marked): boolean => link.again === KNOWN;

/** A dead letter's link, as `weir retry` sends it at `now`. */
export const retried = (link: Link, failedAt: string, now: number): Link => ({
  ...link,
  again: again.retry(failedAt),
  found_at: now,
});

export const isRetried = (link: Marked): boolean => link.again.startsWith(RETRY);

export const isCopy = (link: Marked): boolean => link.again.startsWith(COPY);

export const isRefetch = (link: Marked): boolean => link.again.startsWith(REFETCH);
