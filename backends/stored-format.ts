import { UsageError, WeirError } from '../support/errors.ts';

export function refuseNewerFormat(place: string, found: number, known: number): void {
  if (found <= known) return;
  throw new WeirError(
    `${place} was written by a newer Weir (format ${found}; this version reads up to ${known}). Upgrade Weir.`,
  );
}

/** A domain's partition follows from the count, so with another count its queues and seen set would be lost. */
export function refuseOtherPartitions(place: string, found: number, wanted: number): void {
  if (found === wanted) return;
  throw new UsageError(
    `${place} holds a frontier of ${found} partitions, but the bus has ${wanted}. ` +
      'Use the bus that the crawl began with, or start anew with another WEIR_NAMESPACE and --data.',
  );
}
