/** The names of the counters that each partition of the frontier keeps. */
export const counters = {
  /** What counts against `maxPages`. */
  pages: (job: string, round: string) => `pages/${job}/${round}`,
  /** URLs that gave a body. */
  fetched: (job: string) => `fetched/${job}`,
  failed: (job: string) => `failed/${job}`,
  /** URLs that stay queued because their hosts have reached `limit` pages. */
  parked: (job: string, limit: number) => `parked/${job}/${limit}`,
  /** URLs whose hosts ask for a long wait. The count lapses at `until`, even if no worker runs then. */
  held: (job: string, until: number | '') => `held/${job}/${until}`,
  /** Set in the first partition until `weir restore` has finished. */
  restoring: 'restoring',
  /** Queued links that are published seeds. After a crash it may be too high. */
  seeds: (job: string) => `seeds/${job}`,
  /** Seeds that were queued since the queues were last scanned for those beyond `maxPages`. */
  unanswered: (job: string) => `unanswered/${job}`,
  sequence: 'sequence',
};
