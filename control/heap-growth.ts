import { setFlagsFromString } from 'node:v8';
import { SHORT_MEMORY_SHARE } from './budget.ts';

const TIGHT_GROWTH_PERCENT = 20;

let isTight = false;

/**
 * V8 lets each heap grow to up to four times what is live before it collects, and knows nothing of the other heaps and
 * the native memory that share the limit. The flags hold for all threads, and V8 reads them at each collection.
 */
export function limitHeapGrowth(memoryShare: number): void {
  if (isTight || memoryShare < SHORT_MEMORY_SHARE) return;
  isTight = true;
  setFlagsFromString(`--heap-growing-percent=${TIGHT_GROWTH_PERCENT}`);
  // Makes it compact the heap, and give the free pages back.
  setFlagsFromString('--optimize-for-size');
}
