/**
 * Reading a page runs through more code and tables than a processor's cache holds, so each page would fetch them all
 * from memory again. Instead a few pages are read side by side, and take turns: all do one step before any does the next.
 */

/** Ends a step. Awaiting it lets the other tasks of the group catch up, and never waits for a timer or for I/O. */
export const nextTurn = (): Promise<void> => Promise.resolve();

/**
 * Maps the items in order, in groups whose tasks run side by side. A group's weight is at most `maxWeight`, unless it
 * has only one item.
 */
export async function mapInTurns<Item, Result>(
  items: Item[],
  task: (item: Item) => Promise<Result>,
  { weightOf, maxWeight }: { weightOf(item: Item): number; maxWeight: number },
): Promise<Result[]> {
  const groups: Item[][] = [];
  let room = -Infinity;
  for (const item of items) {
    const weight = weightOf(item);
    if (weight > room) {
      groups.push([]);
      room = maxWeight;
    }
    groups.at(-1)?.push(item);
    room -= weight;
  }
  const results: Result[] = [];
  for (const group of groups) results.push(...(await Promise.all(group.map((item) => task(item)))));
  return results;
}
