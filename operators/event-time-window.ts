import { NEVER, Observable, type OperatorFunction } from 'rxjs';

/** A time this far ahead is a broken clock, and would make everything after it late. */
const MAX_AHEAD_MS = 600_000;
const MIN_SILENCE_MS = 50;
const ASK_AGAIN_MS = 1000;

export interface WindowOptions<Item, Sum> {
  sizeMs: number;
  /** How far out of order items may come. One whose window has closed is left out. */
  graceMs: number;
  timeOf(item: Item): number;
  /** Undefined for an item that only moves time on. */
  keyOf(item: Item): string | undefined;
  /** `sum` is undefined for a key's first item in a window. It may be changed in place. */
  add(sum: Sum | undefined, item: Item): Sum;
  /** Windows before this were closed by an earlier run, so what is left of them in a replay is ignored. */
  closedUntil?: number;
  /** Asked before silence closes a window, since a reader that is cut off hears nothing either. */
  isCaughtUp?(): Promise<boolean>;
  /** Each of its values closes all the open windows. */
  flush$?: Observable<unknown>;
}

export interface Window<Sum> {
  key: string;
  start: number;
  end: number;
  sum: Sum;
}

export interface ClosedWindows<Sum, Receipt> {
  /** Oldest first. */
  windows: Window<Sum>[];
  closedUntil: number;
  /** Those of the batches that now have no item in an open window. */
  receipts: Receipt[];
}

/**
 * Sums one ordered stream of batches by key into tumbling windows. The watermark is the latest item's time less the
 * grace, and runs on with the wall clock while the stream is silent. Windows that are open when the stream ends are
 * not emitted, nor are their receipts, so whoever reads the stream next builds them whole.
 */
export function eventTimeWindow<Item, Sum, Receipt>(
  options: WindowOptions<Item, Sum>,
): OperatorFunction<{ values: Item[]; receipt: Receipt }, ClosedWindows<Sum, Receipt>> {
  const { sizeMs, graceMs, timeOf, keyOf, add, isCaughtUp = async () => true, flush$ = NEVER } = options;
  const startOf = (time: number) => Math.floor(time / sizeMs) * sizeMs;

  return (source) =>
    new Observable((subscriber) => {
      const open = new Map<number, Map<string, Sum>>();
      let held: { receipt: Receipt; until: number }[] = [];
      let closedUntil = options.closedUntil ?? 0;
      let latest = 0;
      let timer: NodeJS.Timeout | undefined;

      /** Returns the end of the item's window, or zero if it went into none. */
      function place(item: Item, horizon: number): number {
        const time = timeOf(item);
        if (!(time < horizon)) return 0;
        // Moved on for each item, so that what is late does not depend on where a batch ends.
        latest = Math.max(latest, time);
        closedUntil = Math.max(closedUntil, startOf(latest - graceMs));
        const start = startOf(time);
        const key = start < closedUntil ? undefined : keyOf(item);
        if (key === undefined) return 0;
        const sums = open.get(start) ?? new Map<string, Sum>();
        open.set(start, sums.set(key, add(sums.get(key), item)));
        return start + sizeMs;
      }

      function emitClosed(): void {
        const windows: Window<Sum>[] = [];
        for (const [start, sums] of [...open].sort(([a], [b]) => a - b)) {
          if (start + sizeMs > closedUntil) break;
          for (const [key, sum] of sums) windows.push({ key, start, end: start + sizeMs, sum });
          open.delete(start);
        }
        const receipts = held.filter(({ until }) => until <= closedUntil).map(({ receipt }) => receipt);
        if (receipts.length > 0) held = held.filter(({ until }) => until > closedUntil);
        if (windows.length > 0 || receipts.length > 0) subscriber.next({ windows, closedUntil, receipts });
      }

      function closeUntil(end: number): void {
        closedUntil = Math.max(closedUntil, end);
        latest = Math.max(latest, end + graceMs);
        emitClosed();
        awaitSilence();
      }

      function awaitSilence(leastMs = MIN_SILENCE_MS): void {
        clearTimeout(timer);
        timer = undefined;
        if (open.size === 0 || subscriber.closed) return;
        const end = Math.min(...open.keys()) + sizeMs;
        const own = setTimeout(
          async () => {
            const caughtUp = await isCaughtUp().catch(() => false);
            if (timer !== own) return;
            if (caughtUp) closeUntil(end);
            else awaitSilence(ASK_AGAIN_MS);
          },
          Math.max(leastMs, end + graceMs - latest),
        );
        timer = own;
      }

      subscriber.add(() => clearTimeout(timer));
      subscriber.add(flush$.subscribe(() => open.size > 0 && closeUntil(Math.max(...open.keys()) + sizeMs)));
      return source.subscribe({
        next({ values, receipt }) {
          const horizon = Date.now() + MAX_AHEAD_MS;
          held.push({ receipt, until: values.reduce((end, item) => Math.max(end, place(item, horizon)), 0) });
          emitClosed();
          awaitSilence();
        },
        error: (error) => subscriber.error(error),
        complete: () => subscriber.complete(),
      });
    });
}
