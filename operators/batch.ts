import { NEVER, Observable, type OperatorFunction } from 'rxjs';

export interface BatchOptions<Item> {
  /** The longest that the first item of a batch waits. A function gets the size of the batch before. */
  maxWaitMs: number | ((lastSize: number) => number);
  maxWeight?: number;
  weigh?: (item: Item) => number;
  /** Each of its values releases the open batch early. */
  release$?: Observable<unknown>;
}

/** Gathers items until they are heavy or old enough. Unlike `bufferTime`, it sets no timer while idle. */
export function batch<Item>(options: BatchOptions<Item>): OperatorFunction<Item, Item[]> {
  const { maxWaitMs, maxWeight = Infinity, weigh = () => 1, release$ = NEVER } = options;
  return (source) =>
    new Observable((subscriber) => {
      let items: Item[] = [];
      let weight = 0;
      let lastSize = 0;
      let timer: NodeJS.Timeout | undefined;

      function release() {
        const full = items;
        clearTimeout(timer);
        [items, weight, timer, lastSize] = [[], 0, undefined, full.length];
        if (full.length > 0) subscriber.next(full);
      }

      subscriber.add(() => clearTimeout(timer));
      subscriber.add(release$.subscribe(release));
      return source.subscribe({
        next(item) {
          items.push(item);
          weight += weigh(item);
          if (weight >= maxWeight) release();
          else timer ??= setTimeout(release, typeof maxWaitMs === 'number' ? maxWaitMs : maxWaitMs(lastSize));
        },
        error: (error) => subscriber.error(error),
        complete() {
          release();
          subscriber.complete();
        },
      });
    });
}
