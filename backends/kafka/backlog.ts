import type { OutgoingMessage, ReadLog } from '../bus.ts';
import { type Cluster, findPartition } from './cluster.ts';
import { type Cursor, fetchFrom, OutOfRange } from './fetch.ts';
import { explainOutOfRange } from './lost-records.ts';
import { offsetsAt, offsetsOfGroup } from './offsets.ts';

/** Where the slowest group stands in one partition of the log `name`. */
interface Start extends Cursor {
  name: string;
  groupId: string;
}

async function startsOf(cluster: Cluster, { name, readers }: ReadLog): Promise<Start[]> {
  const places = cluster.partitionsOf(cluster.fullName(name));
  const slowest = new Map<number, Start>();
  for (const groupId of readers.map((group) => cluster.fullName(group))) {
    const offsets = await cluster.waitOut(`give the offsets of ${groupId}`, () =>
      offsetsOfGroup(cluster, groupId, places),
    );
    for (const { topic, partition, offset } of offsets)
      if (offset < (slowest.get(partition)?.next ?? Infinity))
        slowest.set(partition, { name, groupId, topic, partition, next: offset });
  }
  return [...slowest.values()];
}

async function fetchNext(cluster: Cluster, cursor: Start) {
  try {
    return await cluster.waitOut(`serve ${cursor.topic}`, async () => {
      const leaders = await cluster.byLeader([cursor]);
      return (await Promise.all(leaders.map(([leader]) => fetchFrom(cluster.queries, leader, [cursor], 100)))).flat();
    });
  } catch (error) {
    throw error instanceof OutOfRange ? await explainOutOfRange(cluster, cursor.groupId, error) : error;
  }
}

/** As `Bus.backlog` says. It joins no group, and commits nothing. */
export async function* backlogOf(cluster: Cluster, logs: readonly ReadLog[]): AsyncGenerator<OutgoingMessage[]> {
  const cursors = (await Promise.all(logs.map((log) => startsOf(cluster, log)))).flat();
  yield [];
  const ends = await cluster.waitOut("give the topics' ends", () => offsetsAt(cluster, 'end', cursors));
  for (const cursor of cursors) {
    const end = findPartition(ends, cursor)?.offset ?? 0;
    while (cursor.next < end) {
      for (const { messages, next } of await fetchNext(cluster, cursor)) {
        cursor.next = next;
        yield messages.map(({ key, value }) => ({ topic: cursor.name, key, value }));
      }
    }
  }
}
