/**
 * Texts have no index, and a large corpus takes far longer to read than anyone waits for a first answer. So a search
 * looks at all URLs, titles and verdicts first, and then at the texts, a range of ids at a time. It goes on only while
 * it is asked for, and ends once it has enough pages with the whole phrase.
 */
import { LRUCache } from 'lru-cache';
import pTimeout from 'p-timeout';
import type { Warehouse } from '../../backends/warehouse.ts';
import { type Criteria, type Found, findPages, keyOf, type Listing } from './find.ts';
import { criteriaFor } from './search-terms.ts';
import { STORES } from './stores.ts';

/** Ids are hexadecimal hashes, so ranges of their first four digits hold equal shares. */
const ID_PREFIXES = 0x10000;
const UNFINISHED_MS = 60_000;
/** A finished search is kept for this many times what it took, and for a second at least. */
const AGE_FACTOR = 20;

export interface SearchLimits {
  rowsAPass: number;
  /** After this long, what has been found so far is given. */
  answerMs: number;
}

export interface Findings {
  found: Found[];
  /** The share of the texts that has been looked at. It is 1 when no more will be found. */
  searched: number;
}

function inRange(criteria: Criteria, range: number, ranges: number): Criteria {
  const startOf = (index: number) =>
    Math.floor((index * ID_PREFIXES) / ranges)
      .toString(16)
      .padStart(4, '0');
  // The outer ranges are open, since a document that a user published may have any id.
  const above = range > 0 ? `id >= '${startOf(range)}'` : '1';
  const below = range < ranges - 1 ? `id < '${startOf(range + 1)}'` : '1';
  return { ...criteria, matches: (store) => `${above} AND ${below} AND ${criteria.matches(store)}` };
}

/** Gives all that it has found after each pass. Pages with the words in any order count only if none has the phrase. */
async function* search(
  warehouse: Warehouse,
  listing: Listing,
  typed: string,
  count: number,
  rowsAPass: number,
): AsyncGenerator<Findings> {
  const sizes = STORES[listing.shelf].map(({ table }) => `(SELECT count() FROM ${table})`);
  const [size] = await warehouse.select<{ stored: number }>(`SELECT ${sizes.join(' + ')} AS stored`);
  const ranges = Math.max(1, Math.ceil((size?.stored ?? 0) / rowsAPass));
  const inTexts = criteriaFor(typed, { inTexts: true });
  const passes = Array.from({ length: ranges }, (_, range) => inRange(inTexts, range, ranges));
  if (ranges > 1) passes.unshift(criteriaFor(typed, { inTexts: false }));

  const all = new Map<string, Found>();
  for (const [done, pass] of passes.entries()) {
    for (const each of await findPages(warehouse, listing, count, pass)) all.set(keyOf(each), each);
    const ranked = [...all.values()].sort((a, b) => b.rank - a.rank);
    const withPhrase = ranked.filter(({ rank }) => rank > 0);
    const found = (withPhrase.length > 0 ? withPhrase : ranked).slice(0, count);
    yield { found, searched: withPhrase.length >= count ? 1 : (done + 1) / passes.length };
  }
}

interface Running {
  passes: AsyncGenerator<Findings>;
  latest?: Findings;
  /** The pass that is under way, which all who ask share. */
  pass?: Promise<Findings>;
  tookMs: number;
}

/** The searches that are under way or have just ended. */
export class Searches {
  readonly #searches = new LRUCache<string, Running>({ max: 50, ttl: UNFINISHED_MS });

  constructor(
    private readonly warehouse: Warehouse,
    private readonly limits: SearchLimits = { rowsAPass: 50_000, answerMs: 1200 },
  ) {}

  /** Takes a search for the first `count` pages further, and gives what it has found by then. */
  async advance(listing: Listing, typed: string, count: number): Promise<Findings> {
    const key = JSON.stringify([listing, typed, count]);
    const deadline = performance.now() + this.limits.answerMs;
    const passes = search(this.warehouse, listing, typed, count, this.limits.rowsAPass);
    const running = this.#searches.get(key) ?? { passes, tookMs: 0 };
    let findings = running.latest ?? (await this.#nextPass(key, running));
    while (findings.searched < 1) {
      const milliseconds = deadline - performance.now();
      if (milliseconds <= 0) break;
      findings = (await pTimeout(this.#nextPass(key, running), { milliseconds, message: false })) ?? findings;
    }
    return findings;
  }

  clear(): void {
    this.#searches.clear();
  }

  #nextPass(key: string, running: Running): Promise<Findings> {
    const startedAt = performance.now();
    this.#searches.set(key, running);
    running.pass ??= running.passes.next().then(
      ({ value }) => {
        Object.assign(running, {
          latest: value,
          pass: undefined,
          tookMs: running.tookMs + performance.now() - startedAt,
        });
        if (value.searched === 1)
          this.#searches.set(key, running, { ttl: Math.ceil(Math.max(1000, running.tookMs * AGE_FACTOR)) });
        return value;
      },
      (error) => {
        this.#searches.delete(key);
        throw error;
      },
    );
    return running.pass;
  }
}
