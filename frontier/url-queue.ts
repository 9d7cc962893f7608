import type { Entry, QueueName } from '../backends/frontier.ts';
import type { QueuedUrl } from '../schemas/records/queued-url.ts';
import { decodeQueued } from './entry-codec.ts';
import { dueAtOf, type Lane, readShelf } from './shelves.ts';

/** A URL that has been taken from its queue. It stays in the store until it is settled. */
export interface Ticket extends QueuedUrl {
  entry: Entry;
  queue: UrlQueue;
}

export interface QueueStore {
  peek(queue: QueueName, limit: number): Promise<Entry[]>;
  /** How many entries of one queue to keep in memory. */
  headSize(): number;
}

/** One job's durable queue for one origin. Only its head is in memory. */
export class UrlQueue implements QueueName {
  readonly shelf: string;
  readonly origin: string;
  readonly lane: Lane;
  readonly job: string;
  /** The entries in the store, taken or not. */
  size = 0;

  readonly #store: QueueStore;
  readonly #onLoaded: () => void;
  readonly #taken = new Set<number>();
  #head: Entry[] = [];
  #hasMore = false;
  /** The store has an entry that belongs before the end of the head. */
  #stale = false;
  /** While a read is under way: every order that was taken at any time during it. */
  #takenDuringRead?: Set<number>;

  constructor({ shelf, origin }: QueueName, store: QueueStore, onLoaded: () => void) {
    this.shelf = shelf;
    this.origin = origin;
    ({ lane: this.lane, job: this.job } = readShelf(shelf));
    this.#store = store;
    this.#onLoaded = onLoaded;
  }

  /** The entries that have not been taken. */
  get waiting(): number {
    return this.size - this.#taken.size;
  }

  /** Tells the queue of entries that are now in the store. */
  added(count: number, lowestOrder: number): void {
    this.size += count;
    this.#hasMore = true;
    this.#stale ||= this.#takenDuringRead !== undefined || lowestOrder < (this.#head.at(-1)?.order ?? -1);
  }

  /** When `take` may be called. Infinity while the head is empty, and `onLoaded` tells when that may have changed. */
  availableAt(): number {
    if (this.#stale || (this.#hasMore && this.#head.length <= 1)) void this.#read();
    const [first] = this.#head;
    if (!first) return Infinity;
    return this.lane === 'ready' ? 0 : dueAtOf(first.order);
  }

  first(): Ticket {
    const [entry] = this.#head;
    if (!entry) throw new Error(`nothing is loaded for ${this.origin}`);
    const { link, spent, history } = decodeQueued(entry.payload);
    return { link, spent, history, entry, queue: this };
  }

  take({ entry }: Ticket): void {
    this.#head.splice(this.#head.indexOf(entry), 1);
    this.#taken.add(entry.order);
    this.#takenDuringRead?.add(entry.order);
  }

  /** Tells the queue that a ticket's entry has left the store. */
  removed({ entry }: Ticket): void {
    this.#taken.delete(entry.order);
    this.size--;
  }

  async #read(): Promise<void> {
    if (this.#takenDuringRead) return;
    const taken = new Set(this.#taken);
    const limit = taken.size + Math.max(2, this.#store.headSize());
    this.#takenDuringRead = taken;
    this.#hasMore = this.#stale = false;
    const entries = await this.#store.peek(this, limit);
    this.#takenDuringRead = undefined;
    this.#head = entries.filter(({ order }) => !taken.has(order));
    this.#hasMore ||= entries.length === limit;
    this.#onLoaded();
  }
}
