import { extendHash, HashIndex } from '../formats/html/hash.ts';

/** A word's or a name's leaning, by its hash: above zero towards main text, below zero towards boilerplate. */
export class Leanings {
  readonly #index: HashIndex;
  readonly #values: Float64Array;

  constructor(entries: [hash: number, leaning: number][]) {
    this.#index = new HashIndex(entries.map((entry) => entry[0]));
    this.#values = new Float64Array(entries.map((entry) => entry[1]));
  }

  of(hash: number): number {
    const place = this.#index.placeOf(hash);
    return place < 0 ? 0 : (this.#values[place] ?? 0);
  }
}

export interface Lexicon {
  words: Leanings;
  /** The words of `class` and `id` attributes. */
  names: Leanings;
  /** The same, learnt only from elements that stand amid main text, where `caption` and `share` tell most. */
  innerNames: Leanings;
}

const isLower = (byte: number) => byte >= 97 && byte <= 122;
export const isUpper = (byte: number): boolean => byte >= 65 && byte <= 90;
export const isDigit = (byte: number): boolean => byte >= 48 && byte <= 57;
/** The first byte of a sign such as © or →, or of a Chinese, Japanese or Korean character. Each is a word by itself. */
const standsAlone = (byte: number) => byte === 0xc2 || byte >= 0xe2;
const isContinuation = (byte: number) => (byte & 0xc0) === 0x80;

/** What a byte does to a word. */
const [NO_LETTER, LOWER, UPPER, OTHER_LETTER, ALONE, CONTINUATION] = [0, 1, 2, 3, 4, 5];
const KINDS = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (byte > 127) return isContinuation(byte) ? CONTINUATION : standsAlone(byte) ? ALONE : OTHER_LETTER;
  return isLower(byte) ? LOWER : isUpper(byte) ? UPPER : NO_LETTER;
});

/** Adds the hashes of the words in a stretch of bytes to `hashes`, until it has `limit`. camelCase is two words. */
export function hashWords(bytes: Buffer, start: number, end: number, hashes: number[], limit: number): void {
  if (hashes.length >= limit) return;
  let hash = 0;
  let previous = NO_LETTER;
  for (let at = start; at < end; at++) {
    const byte = bytes[at] ?? 0;
    const kind = KINDS[byte] ?? NO_LETTER;
    if (kind !== CONTINUATION) {
      const isBreak =
        kind === NO_LETTER || kind === ALONE || previous === ALONE || (kind === UPPER && previous === LOWER);
      if (isBreak && hash !== 0) {
        if (hashes.push(hash) === limit) return;
        hash = 0;
      }
      previous = kind;
    }
    if (kind !== NO_LETTER) hash = extendHash(hash, byte);
  }
  if (hash !== 0) hashes.push(hash);
}

/** A hash for each two words in a row, by which a quoted text is told from one on the same subject. */
export const pairsOf = (words: number[]): number[] =>
  words.slice(1).map((word, at) => (Math.imul(words[at] ?? 0, 31) + word) & 0x3fffffff);

export function wordsOf(text: string, limit = Infinity): number[] {
  const bytes = Buffer.from(text);
  const words: number[] = [];
  hashWords(bytes, 0, bytes.length, words, limit);
  return words;
}
