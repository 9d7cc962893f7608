import { readAddress } from '../../seeds/parse-seed.ts';
import type { Criteria } from './find.ts';
import type { Store } from './stores.ts';

const MOST_WORDS = 8;

/** As Weir stores it, with its host in ASCII and no fragment, and with no scheme, since people mix those up. */
function storedSpelling(word: string): string {
  const address = readAddress(word);
  return typeof address === 'string' ? word : address.url.replace(/^https?:\/\//, '').replace(/\/$/, '');
}

/**
 * A page matches if it has every word that was typed, in any order. Its rank is 2 if its URL, title or verdict has the
 * whole phrase, 1 if its text has, and else 0.
 */
export function criteriaFor(typed: string, { inTexts }: { inTexts: boolean }): Criteria {
  const all = typed
    .normalize()
    .trim()
    .replace(/^["“](.+)["”]$/s, '$1')
    .trim()
    .split(/\s+/);
  // The longest words are the rarest, so most pages fail at the first.
  const words = [...new Set(all)].sort((a, b) => b.length - a.length).slice(0, MOST_WORDS);
  const terms = [...new Set([all.join(' '), ...words])];
  const has = (place: string, term: number) => `positionCaseInsensitiveUTF8(${place}, {term${term}:String}) > 0`;
  const inNames = ({ title, verdict, detail }: Store, term: number) =>
    `${has(`concatWithSeparator(' ', decodeURLComponent(url), ${title}, ${verdict}, ${detail})`, term)}
     OR positionCaseInsensitive(url, {url${term}:String}) > 0`;
  const inText = ({ text }: Store, term: number) => (inTexts ? has(text, term) : '0');
  const anywhere = (store: Store, term: number) => `(${inNames(store, term)} OR ${inText(store, term)})`;
  return {
    parameters: Object.fromEntries(
      terms.flatMap((term, index) => [
        [`term${index}`, term],
        [`url${index}`, storedSpelling(term)],
      ]),
    ),
    matches: (store) => words.map((word) => anywhere(store, terms.indexOf(word))).join(' AND '),
    rank: (store) => `multiIf(${inNames(store, 0)}, 2, ${inText(store, 0)}, 1, 0)`,
  };
}
