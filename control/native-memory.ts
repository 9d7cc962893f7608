/**
 * glibc keeps freed memory for its next use, in a separate arena for each thread. Bodies, LevelDB's buffers and V8's
 * compiler take turns in many threads, so a worker would hold several times the native memory that it uses.
 */
const CHECK_MS = 500;
const MIB = 2 ** 20;
/** A small crawl is spared loading the library. */
const LEAST_RESIDENT_BYTES = 256 * MIB;
/** Memory that is given back costs page faults at its next use, so it is not given back for every byte. */
const GROWTH_BYTES = 24 * MIB;

export const isTrimDue = (resident: number, leastSinceTrim: number): boolean =>
  resident > Math.max(LEAST_RESIDENT_BYTES, leastSinceTrim + GROWTH_BYTES);

/** Undefined where the C library is not glibc, or the optional dependency is not installed. */
export function loadMallocTrim(): Promise<(() => unknown) | undefined> {
  return import('koffi')
    .then(({ default: koffi }) => koffi.load('libc.so.6').func('int malloc_trim(size_t pad)').bind(null, 0))
    .catch(() => undefined);
}

/** Gives freed memory back to the system whenever the process has grown. The function that it returns stops that. */
export function keepTrimming(): () => void {
  let loaded: ReturnType<typeof loadMallocTrim> | undefined;
  let least = Infinity;
  const timer = setInterval(async () => {
    const resident = process.memoryUsage.rss();
    least = Math.min(least, resident);
    if (!isTrimDue(resident, least)) return;
    loaded ??= loadMallocTrim();
    (await loaded)?.();
    least = process.memoryUsage.rss();
  }, CHECK_MS).unref();
  return () => clearInterval(timer);
}
