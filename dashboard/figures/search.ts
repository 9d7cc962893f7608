import type { Parameters } from '../../backends/warehouse.ts';
import { readAddress } from '../../seeds/parse-seed.ts';

const MOST_WORDS = 8;

/** SQL expressions, for the parts of a page that can be searched. */
export interface Searchable {
  /** Its title, verdict and the like. */
  names: string;
  text?: string;
}

export interface Search {
  parameters: Parameters;
  /** Holds if the page has every word, in any order. */
  matches(page: Searchable): string;
  /** 2 if the URL or the names have the whole phrase, 1 if the text has, and else 0. */
  rank(page: Searchable): string;
}

/** As Weir stores it, with its host in ASCII and no fragment, and with no scheme, since people mix those up. */
function storedSpelling(word: string): string {
  const address = readAddress(word);
  return typeof address === 'string' ? word : address.url.replace(/^https?:\/\//, '').replace(/\/$/, '');
}

/** The SQL that looks for what a person typed. */
export function searchFor(typed: string): Search {
  const all = typed
    .normalize()
    .trim()
    .replace(/^["“](.+)["”]$/s, '$1')
    .split(/\s+/);
  // The longest words are the rarest, so most pages fail at the first.
  const words = [...new Set(all)].sort((a, b) => b.length - a.length).slice(0, MOST_WORDS);
  const terms = [all.join(' '), ...words];
  const has = (place: string, name: string) => `positionCaseInsensitiveUTF8(${place}, {${name}:String}) > 0`;
  const inNames = ({ names }: Searchable, term: number) =>
    `${has(`concat(url, ' ', decodeURLComponent(url), ' ', ${names})`, `term${term}`)}
     OR positionCaseInsensitive(url, {url${term}:String}) > 0`;
  const inText = ({ text }: Searchable, term: number) => (text ? has(text, `term${term}`) : '0');
  return {
    parameters: Object.fromEntries(
      terms.flatMap((term, index) => [
        [`term${index}`, term],
        [`url${index}`, storedSpelling(term)],
      ]),
    ),
    matches: (page) =>
      words.map((_, index) => `(${inNames(page, index + 1)} OR ${inText(page, index + 1)})`).join(' AND '),
    rank: (page) => `multiIf(${inNames(page, 0)}, 2, ${inText(page, 0)}, 1, 0)`,
  };
}
