import TinyQueue from 'tinyqueue';
import { isServing } from '../health/tiers.ts';
import { matches, type Selector } from '../supply/sources.ts';
import type { Fleet } from './quota-share.ts';
import type { Seat, Usage } from './seat.ts';

/** A choice is made among this many free addresses, so its cost does not grow with the pool. */
const SAMPLE = 8;
const MAX_LOOKS = 64;

/** The addresses that match one selector, and which of them are free for one way of using them. */
export class Lane {
  readonly selector: Selector;
  readonly usage: Usage;
  /** Those in service, free or not. */
  readonly members = new Map<string, Seat>();

  /** Every free member. One that has become busy, or has left, is taken out when a choice comes across it. */
  readonly #ready: Seat[] = [];
  readonly #isReady = new Set<Seat>();
  readonly #resting = new TinyQueue<{ until: number; seat: Seat }>([], (a, b) => a.until - b.until);
  readonly #restsUntil = new WeakMap<Seat, number>();

  constructor(selector: Selector, usage: Usage) {
    this.selector = selector;
    this.usage = usage;
  }

  /** After a choice that found nothing: whether that was for want of any free address at all. */
  get isExhausted(): boolean {
    return this.#ready.length === 0;
  }

  /** Takes in a new or changed row. */
  update(seat: Seat): void {
    if (isServing(seat.row) && matches(seat.row.terms, this.selector)) this.members.set(seat.address, seat);
    else this.members.delete(seat.address);
    this.wake(seat);
  }

  /** The seat may have become free. */
  wake(seat: Seat): void {
    if (this.#isReady.has(seat) || !this.has(seat)) return;
    this.#isReady.add(seat);
    this.#ready.push(seat);
  }

  has(seat: Seat): boolean {
    return this.members.get(seat.address) === seat;
  }

  /** Whether any member is not among these addresses. */
  hasBeyond(addresses: ReadonlySet<string>): boolean {
    if (this.members.size > addresses.size) return true;
    return [...this.members.keys()].some((address) => !addresses.has(address));
  }

  /** A free address by weighted chance. */
  choose(avoided: ReadonlySet<string> | undefined, fleet: Fleet, now: number): Seat | undefined {
    while ((this.#resting.peek()?.until ?? Infinity) <= now) this.wake((this.#resting.pop() as { seat: Seat }).seat);
    const ready = this.#ready;
    let chosen: Seat | undefined;
    let total = 0;
    // A partial shuffle: those that have been looked at gather at the front.
    for (let looks = 0, sampled = 0; looks < Math.min(ready.length, MAX_LOOKS) && sampled < SAMPLE; ) {
      const place = looks + Math.floor(Math.random() * (ready.length - looks));
      const seat = ready[place] as Seat;
      const freeAt = this.has(seat) ? seat.freeAt(this.usage, fleet, now) : Infinity;
      if (freeAt > now) {
        this.#rest(place, seat, freeAt);
        continue;
      }
      ready[place] = ready[looks] as Seat;
      ready[looks++] = seat;
      if (avoided?.has(seat.address)) continue;
      sampled++;
      const weight = seat.weight(now);
      total += weight;
      if (Math.random() * total <= weight) chosen = seat;
    }
    return chosen;
  }

  #rest(place: number, seat: Seat, until: number): void {
    this.#ready[place] = this.#ready.at(-1) as Seat;
    this.#ready.pop();
    this.#isReady.delete(seat);
    if (until === Infinity || this.#restsUntil.get(seat) === until) return;
    this.#restsUntil.set(seat, until);
    this.#resting.push({ until, seat });
  }
}
