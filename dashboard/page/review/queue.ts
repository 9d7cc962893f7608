import { randomStart } from '../corpus/source.ts';
import type { Sample } from '../corpus/wire.ts';
import { ask, type Query } from '../server.ts';

/** More than any page has, since a decision is about all of its text. */
const ALL_CHARACTERS = String(2 ** 31);

/** The pages of one queue in the order that they are shown, and the reader's place among them. */
export class Queue {
  readonly #query: Query;
  readonly #ids: string[] = [];
  #start = randomStart();
  #place = 0;
  #ahead?: { id: string; page: Promise<Sample | undefined> };

  constructor(query: Query) {
    this.#query = query;
  }

  move(steps: number): void {
    this.#place = Math.max(0, Math.min(this.#ids.length, this.#place + steps));
  }

  /** Turns to a page, which need not have been in the queue. */
  turnTo(id: string): void {
    if (!this.#ids.includes(id)) this.#ids.splice(this.#place, 0, id);
    this.#place = this.#ids.indexOf(id);
  }

  /** Undefined at the end. The next page is read meanwhile, so that it shows at once. */
  async current(): Promise<Sample | undefined> {
    if (this.#place >= this.#ids.length) await this.#extend();
    const [id, next] = this.#ids.slice(this.#place);
    if (id === undefined) return undefined;
    const page = await (this.#ahead?.id === id ? this.#ahead.page : read(id));
    this.#ahead = next ? { id: next, page: read(next) } : undefined;
    // A failure counts only once that page is shown.
    this.#ahead?.page.catch(() => (this.#ahead = undefined));
    if (page) return page;
    // It has been forgotten since it was queued.
    this.#ids.splice(this.#ids.indexOf(id), 1);
    return this.current();
  }

  /** The server goes round its ids, so once it gives only known ones, every page has been shown. */
  async #extend(): Promise<void> {
    const ids = await ask('queue', { ...this.#query, start: this.#start });
    this.#start = ids.at(-1) ?? this.#start;
    this.#ids.push(...ids.filter((id) => !this.#ids.includes(id)));
  }
}

const read = async (id: string) => (await ask('samples', { ids: id, characters: ALL_CHARACTERS }))[0];
