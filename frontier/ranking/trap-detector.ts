import { LRUCache } from 'lru-cache';
import type { Link } from '../../schemas/records/link.ts';
import { originOf } from '../../support/hosts.ts';
import { MORE_ENTRIES } from '../../urls/links.ts';
import { parentPatternOf, patternOf } from './features.ts';

const MAX_PATTERNS = 5000;
/** A pattern is still worth finding until it has given this many empty pages in a row. */
const TRIAL_PAGES = 10;

const keyOf = ({ job, round }: Link, url: string, pattern: string) => `${job} ${round} ${originOf(url)}${pattern}`;
const ownKey = (link: Link) => keyOf(link, link.url, patternOf(link.url));
const parentKey = (link: Link) => keyOf(link, link.parent ?? '', parentPatternOf(link));

/**
 * Finds crawler traps, such as endless calendars, by what they yield. For each URL pattern it counts the pages in a row
 * that gave no document and led to nothing new. A link is in a trap when both its own pattern and its parent's have
 * reached the limit.
 */
export class TrapDetector {
  readonly #streaks = new LRUCache<string, number>({ max: MAX_PATTERNS });

  wasEmpty(link: Link): void {
    const key = ownKey(link);
    this.#streaks.set(key, (this.#streaks.get(key) ?? 0) + 1);
  }

  wasKept(link: Link): void {
    if (this.#streaks.size === 0) return;
    this.#streaks.delete(ownKey(link));
    this.#streaks.delete(parentKey(link));
  }

  /** A new link clears its parent's pattern if it looks like a document, or is of a kind that has yet to prove empty. */
  found(link: Link, looksRich: boolean): void {
    if (this.#streaks.size === 0) return;
    const parent = parentKey(link);
    if (!this.#streaks.has(parent)) return;
    const own = ownKey(link);
    if (link.anchor === MORE_ENTRIES || looksRich || (own !== parent && (this.#streaks.peek(own) ?? 0) < TRIAL_PAGES))
      this.#streaks.delete(parent);
  }

  /** Only what an empty page led to is cut off. A seed, or a link from a sitemap or an article, is always fetched. */
  trapOf(link: Link, limit: number): string | undefined {
    if (limit === 0 || !link.parent || this.#streaks.size === 0) return undefined;
    if ((this.#streaks.peek(parentKey(link)) ?? 0) < limit) return undefined;
    if (link.anchor === MORE_ENTRIES || (this.#streaks.get(ownKey(link)) ?? 0) < limit) return undefined;
    return `${limit} pages in a row like ${patternOf(link.url)} were empty or duplicates, and led to nothing new`;
  }

  save(): string {
    return JSON.stringify([...this.#streaks.rentries()].filter(([, streak]) => Number(streak) >= TRIAL_PAGES));
  }

  restore(saved: string): void {
    for (const [key, streak] of JSON.parse(saved) as [string, number][]) this.#streaks.set(key, streak);
  }
}
