import { setFlagsFromString } from 'node:v8';

/** The share of its memory at which a worker begins to trade CPU for room. */
const TIGHT_FROM = 0.5;
const TIGHT_GROWTH_PERCENT = 20;

let isTight = false;

/**
 * V8 lets each heap grow to up to four times what is live before it collects, and knows nothing of the other heaps and
 * the native memory that share the limit. The flags hold for all threads, and V8 reads them at each collection.
 */
export function limitHeapGrowth(memoryShare: number): void {
  if (isTight || memoryShare < TIGHT_FROM) return;
  isTight = true;
  setFlagsFromString(`--heap-growing-percent=${TIGHT_GROWTH_PERCENT}`);
  // Makes it compact the heap, and give the free pages back.
  setFlagsFromString('--optimize-for-size');
}
