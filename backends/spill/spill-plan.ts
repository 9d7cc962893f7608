/** The most entries that should be hot. */
export interface SpillCaps {
  perQueue: number;
  perPartition: number;
}

/** A shorter head would cost a trip to the warehouse for every few URLs, and save next to nothing. */
const SHORTEST_HEAD = 8;

/** How many entries a queue keeps when it is cut: half its share, so that the next cut is far off. */
export function headSize(caps: SpillCaps, hotEntries: number, queues: number): number {
  const ofPartition = hotEntries > caps.perPartition ? caps.perPartition / queues / 2 : Infinity;
  return Math.ceil(Math.min(caps.perQueue / 2, Math.max(SHORTEST_HEAD, ofPartition)));
}

/** A queue is cut when it passes its own cap, or, in a partition that has passed its cap, is well over `head`. */
export function shouldCut(caps: SpillCaps, hotEntries: number, head: number, size: number): boolean {
  return size > caps.perQueue || (hotEntries > caps.perPartition && size >= 1.5 * head);
}

const MAX_HOT_PER_QUEUE = 20_000;

export const NO_CAPS: SpillCaps = { perQueue: Infinity, perPartition: Infinity };

export function capsFor(hotUrls: number, partitions: number): SpillCaps {
  return { perQueue: MAX_HOT_PER_QUEUE, perPartition: Math.ceil(hotUrls / partitions) };
}
