import type { Candidate, Changes, Entry, Frontier, Lease, QueueName, QueueSize, Totals } from '../frontier.ts';
import { FencedError } from '../frontier.ts';
import { ORDER_BYTES, parseQueueKey, queueKey, readOrder, writeOrder } from '../queue-key.ts';
import { pagesOf, pairsOf } from './pages.ts';
import { dumpQueues } from './redis-queue-dump.ts';
import type { Argument, RedisStore } from './redis-store.ts';
import { FENCED } from './script.ts';

const YES = '1'.charCodeAt(0);
const LENGTHS_BYTES = 8;
/** For one UTF-16 unit. */
const MAX_UTF8_BYTES = 3;

/** Each method names a function of the script, and gives it the arguments that it takes. */
export class RedisFrontier implements Frontier {
  constructor(private readonly store: RedisStore) {}

  async acquire(partition: number, ttlMs: number): Promise<Lease | undefined> {
    const epoch = await this.store.write<number>(['acquire', partition, ttlMs]);
    return epoch === 0 ? undefined : { partition, epoch };
  }

  async renew(leases: Lease[], ttlMs: number): Promise<boolean[]> {
    const renewals = leases.map(({ partition, epoch }) => this.store.write(['renew', partition, epoch, ttlMs]));
    return (await Promise.all(renewals)).map(Boolean);
  }

  async release({ partition, epoch }: Lease): Promise<void> {
    await this.store.write(['release', partition, epoch]);
  }

  async admit(lease: Lease, candidates: Candidate[]): Promise<boolean[]> {
    const fingerprints = candidates.map(({ fingerprint, mark = '' }) => `${fingerprint},${mark}`);
    const words = [fingerprints.join(' '), packEntries(candidates)];
    return toBooleans(await this.fenced('admit', lease, words, candidates.length));
  }

  async apply(lease: Lease, { remove = [], put = [], seen = [], notes = {}, counts = {} }: Changes): Promise<void> {
    const written = Object.entries(notes).filter((note): note is [string, string] => note[1] !== null);
    const forgotten = Object.keys(notes).filter((name) => notes[name] === null);
    // Redis would refuse such an amount halfway through the script, and it has no rollback.
    if (!Object.values(counts).every(Number.isFinite)) throw new RangeError('A count must be a finite number.');
    const words: Argument[] = [remove.length];
    for (const entry of remove) words.push(queueKey(entry), entry.order);
    words.push(put.length);
    for (const entry of put) words.push(queueKey(entry), entry.order, memberOf(entry));
    const rest = [seen.map(String), written, forgotten, Object.entries(counts)];
    await this.fenced('apply', lease, words.concat(...rest.map(counted)));
  }

  share(lease: Lease, budget: string, wanted: number, limit: number): Promise<number> {
    return this.fenced('share', lease, [budget, wanted, limit]);
  }

  async queues(partition: number): Promise<QueueSize[]> {
    const sizes = toPairs(await this.store.read(['queues', partition]));
    return sizes.map(([key, size]) => ({ ...parseQueueKey(key), size }));
  }

  async peek(partition: number, queue: QueueName, limit: number, after = -1): Promise<Entry[]> {
    const { group, origin } = queue;
    const members = await this.store.read<Buffer[]>(['peek', partition, queueKey(queue), `(${after}`, limit], limit);
    // The copy lets go of the socket's whole chunk, of which the member is a slice.
    return members.map((member) => ({
      group,
      origin,
      order: readOrder(member, 0),
      payload: Buffer.from(member.subarray(ORDER_BYTES)),
    }));
  }

  async hasSeen(partition: number, fingerprints: bigint[]): Promise<boolean[]> {
    return toBooleans(await this.store.read(['hasSeen', partition, fingerprints.length, ...fingerprints.map(String)]));
  }

  async notes(partition: number, names: string[]): Promise<(string | null)[]> {
    const values = await this.store.read<(Buffer | null)[]>(['notes', partition, names.length, ...names]);
    return values.map((value) => value?.toString() ?? null);
  }

  async counters(partition: number): Promise<Record<string, number>> {
    return Object.fromEntries(toPairs(await this.store.read(['counters', partition])));
  }

  async totals(): Promise<Totals> {
    const [groups, counters] = await this.store.read<[Buffer[], Buffer[]]>(['totals']);
    return { groups: Object.fromEntries(toPairs(groups)), counters: Object.fromEntries(toPairs(counters)) };
  }

  async *dump(partition: number): AsyncGenerator<Changes> {
    const { store } = this;
    yield { counts: await this.counters(partition) };
    for await (const page of pagesOf(store, 'scanHash', `${partition}:notes`))
      yield { notes: Object.fromEntries(pairsOf(page).map((pair) => pair.map(String))) };
    for await (const page of pagesOf(store, 'scanTable', `${partition}:seen`, 'sets'))
      yield { seen: page.map((digits) => BigInt(String(digits))) };
    for await (const put of dumpQueues(store, partition, await this.queues(partition))) yield { put };
  }

  close(): Promise<void> {
    return this.store.drained();
  }

  private async fenced<Answer>(
    name: string,
    { partition, epoch }: Lease,
    words: Argument[],
    weight?: number,
  ): Promise<Answer> {
    const answer = await this.store.write<Answer>([name, partition, epoch, ...words], weight);
    if (String(answer) === FENCED) throw new FencedError(`Lease ${epoch} of partition ${partition} has ended.`);
    return answer;
  }
}

/** The order makes the member unique, whatever the payload. */
function memberOf({ order, payload }: Entry): Buffer {
  const member = Buffer.allocUnsafe(ORDER_BYTES + payload.length);
  writeOrder(member, order, 0);
  member.set(payload, ORDER_BYTES);
  return member;
}

/**
 * For each entry: two lengths, its queue and its member. Most links have been seen before, and in one argument their
 * entries cost the script nothing.
 */
function packEntries(candidates: Candidate[]): Buffer {
  const roomFor = ({ group, origin, payload }: Entry) =>
    LENGTHS_BYTES + MAX_UTF8_BYTES * (group.length + 1 + origin.length) + ORDER_BYTES + payload.length;
  const packed = Buffer.allocUnsafe(candidates.reduce((sum, { entry }) => sum + roomFor(entry), 0));
  let at = 0;
  for (const { entry } of candidates) {
    const queueBytes = packed.write(queueKey(entry), at + LENGTHS_BYTES);
    packed.writeUInt32BE(queueBytes, at);
    packed.writeUInt32BE(ORDER_BYTES + entry.payload.length, at + LENGTHS_BYTES / 2);
    at += LENGTHS_BYTES + queueBytes;
    writeOrder(packed, entry.order, at);
    packed.set(entry.payload, at + ORDER_BYTES);
    at += ORDER_BYTES + entry.payload.length;
  }
  return packed.subarray(0, at);
}

const counted = (items: (Argument | Argument[])[]): Argument[] => [items.length, ...items.flat()];

const toBooleans = (digits: Buffer): boolean[] => Array.from(digits, (digit) => digit === YES);

const toPairs = (hash: Buffer[]): [string, number][] =>
  pairsOf(hash).map(([field, value]) => [String(field), Number(String(value))]);
