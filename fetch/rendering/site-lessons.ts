/**
 * What rendering has done for one site. Each rendering either gains something or is a miss. A URL pattern whose last
 * rendering gained is rendered even where the markup leaves room for doubt. One with a run of misses is spared the
 * browser, but for a sample, and so is a site on which it has never gained. It takes few pages, so nothing is stored.
 */
import { LRUCache } from 'lru-cache';
import { patternOf } from '../../frontier/ranking/features.ts';
import { Semaphore } from '../../support/semaphore.ts';

const MAX_PATTERNS = 200;
const MAX_TEXTS = 16;
/** A rendering costs as much as a hundred plain pages, so each sample that misses doubles the gap before the next. */
const SAMPLE_GAP = { first: 20, longest: 1000 };
/** The misses in a row that end rendering. A blank page has nothing to give without it, and so gets more tries. */
const PATIENCE = { pattern: 2, site: 5, blank: 10, proven: 50 };
/** A page that hangs or crashes costs the time of many. */
const MISSES_PER_FAILURE = 5;

interface Tally {
  gains: number;
  /** Since the last gain. */
  misses: number;
  /** The pages that were spared since the last sample, and how many make the next one due. */
  spared: number;
  gap: number;
}

const newTally = (): Tally => ({ gains: 0, misses: 0, spared: 0, gap: SAMPLE_GAP.first });

export class SiteLessons {
  /** Pages take turns until one has gained, so that many do not all pay for the same lesson. */
  readonly trials = new Semaphore(1);
  /** Some page has had links with no script's help. */
  hasPlainLinks = false;
  readonly #site = newTally();
  #patterns?: LRUCache<string, Tally>;
  #urlsByText?: LRUCache<number, string>;

  get isProven(): boolean {
    return this.#site.gains > 0;
  }

  /** Whether the last page like this one gained from the browser. */
  favours(url: string): boolean {
    const tally = this.isProven ? this.#patterns?.get(patternOf(url)) : undefined;
    return tally !== undefined && tally.gains > 0 && tally.misses === 0;
  }

  /** Whether another URL has had the same text, which then is the site's and not the page's. */
  isSharedText(url: string, digest: number): boolean {
    this.#urlsByText ??= new LRUCache({ max: MAX_TEXTS });
    const first = this.#urlsByText.get(digest);
    if (first === undefined) this.#urlsByText.set(digest, url);
    return first !== undefined && first !== url;
  }

  /** Says why the page is not worth the browser, if it is not, and counts it towards the sample. */
  spare(url: string, isBlank: boolean): string | undefined {
    const own = this.#patterns?.get(patternOf(url)) ?? newTally();
    const patience = (usual: number) => (isBlank ? PATIENCE.blank : usual);
    const isPatternSpent = own.misses >= (own.gains > 0 ? PATIENCE.proven : patience(PATIENCE.pattern));
    const isSiteSpent = !this.isProven && this.#site.misses >= patience(PATIENCE.site);
    if (!isPatternSpent && !isSiteSpent) return undefined;
    const tally = isSiteSpent ? this.#site : own;
    const gap = isBlank ? SAMPLE_GAP.first : tally.gap;
    if (++tally.spared >= gap) {
      Object.assign(tally, { spared: 0, gap: Math.min(2 * gap, SAMPLE_GAP.longest) });
      return undefined;
    }
    const pages = isSiteSpent ? "this site's pages" : `pages like ${patternOf(url)}`;
    return `rendering has added nothing to ${pages}, so only 1 in ${gap} is rendered`;
  }

  learn(url: string, result: 'gain' | 'miss' | 'failure'): void {
    this.#patterns ??= new LRUCache({ max: MAX_PATTERNS });
    const own = this.#patterns.get(patternOf(url)) ?? newTally();
    this.#patterns.set(patternOf(url), own);
    for (const tally of [own, this.#site]) {
      if (result === 'gain') Object.assign(tally, newTally(), { gains: tally.gains + 1 });
      else tally.misses += result === 'miss' ? 1 : MISSES_PER_FAILURE;
    }
  }
}
