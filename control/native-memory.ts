/**
 * glibc keeps freed memory for its next use, in a separate arena for each thread. Bodies, LevelDB's buffers and V8's
 * compiler take turns in many threads, so a worker would hold several times the native memory that it uses.
 */
import { SHORT_MEMORY_SHARE } from './budget.ts';

const CHECK_MS = 500;
const MIB = 2 ** 20;
/** A small crawl is spared loading the library. */
const LEAST_RESIDENT_BYTES = 256 * MIB;
/** Memory that is given back costs page faults at its next use, so it is not given back for every byte. */
const GROWTH_BYTES = 24 * MIB;

export const isTrimDue = (resident: number, leastSinceTrim: number): boolean =>
  resident > Math.max(LEAST_RESIDENT_BYTES, leastSinceTrim + GROWTH_BYTES);

/** From glibc's malloc.h. */
const [M_TRIM_THRESHOLD, M_MMAP_THRESHOLD] = [-1, -3];

async function loadGlibc() {
  const libc = (await import('koffi')).default.load('libc.so.6');
  const [trim, mallopt] = [libc.func('int malloc_trim(size_t pad)'), libc.func('int mallopt(int option, int value)')];
  return {
    trim: () => trim(0),
    /** Left alone, glibc raises these to tens of megabytes, and keeps that much at each arena's end, out of `trim`'s reach. */
    keepLittle() {
      mallopt(M_TRIM_THRESHOLD, MIB);
      mallopt(M_MMAP_THRESHOLD, MIB / 4);
    },
  };
}

/** Undefined where the C library is not glibc, or the optional dependency is not installed. */
export const loadAllocator = () => loadGlibc().catch(() => undefined);

/** Gives freed memory back to the system whenever the process has grown. The function that it returns stops that. */
export function keepTrimming(memoryLimit: number): () => void {
  let loaded: ReturnType<typeof loadAllocator> | undefined;
  let least = Infinity;
  const timer = setInterval(async () => {
    const resident = process.memoryUsage.rss();
    least = Math.min(least, resident);
    if (!isTrimDue(resident, least)) return;
    loaded ??= loadAllocator();
    const allocator = await loaded;
    if (resident > memoryLimit * SHORT_MEMORY_SHARE) allocator?.keepLittle();
    allocator?.trim();
    least = process.memoryUsage.rss();
  }, CHECK_MS).unref();
  return () => clearInterval(timer);
}
