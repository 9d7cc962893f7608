import { setFlagsFromString } from 'node:v8';
import { SHORT_MEMORY_SHARE } from './budget.ts';

const TIGHT_GROWTH_PERCENT = 20;
/** Tight heaps can double the CPU of a busy worker, so one brief peak must not keep them tight for good. */
const AMPLE_MEMORY_SHARE = 0.375;

let isTight = false;

export const needsTightHeaps = (wereTight: boolean, memoryShare: number): boolean =>
  memoryShare >= (wereTight ? AMPLE_MEMORY_SHARE : SHORT_MEMORY_SHARE);

/**
 * V8 lets each heap grow to up to four times what is live before it collects, and knows nothing of the other heaps and
 * the native memory that share the limit. The flags hold for all threads, and V8 reads them at each collection.
 */
export function limitHeapGrowth(memoryShare: number): void {
  if (needsTightHeaps(isTight, memoryShare) === isTight) return;
  isTight = !isTight;
  setFlagsFromString(`--heap-growing-percent=${isTight ? TIGHT_GROWTH_PERCENT : 0}`);
  // Makes it compact the heap, and give the free pages back.
  setFlagsFromString(isTight ? '--optimize-for-size' : '--no-optimize-for-size');
}
