import { type Dictionary, hashBytes } from './dictionary.ts';

const END_OF_LINE = '</s>';
const WORD = /[^ \n\r\t\v\f\0]+/g;
const WORD_NGRAM_FACTOR = 116049371n;

export interface NgramSettings {
  /** The most words in an n-gram. */
  wordNgrams: number;
  buckets: number;
  /** The least and most characters in an n-gram within a word. */
  minn: number;
  maxn: number;
}

/** A text's words, as fastText splits it when it is read as one line. */
export const wordsOf = (text: string): string[] => [...(text.match(WORD) ?? []), END_OF_LINE];

/** The rows of the input matrix that stand for some words: their own, and those of their n-grams. */
export function inputRows(words: string[], dictionary: Dictionary, settings: NgramSettings): number[] {
  const rows: number[] = [];
  const addBucket = (bucket: number) => {
    const row = dictionary.keptBuckets ? dictionary.keptBuckets.get(bucket) : bucket;
    if (row !== undefined) rows.push(dictionary.wordCount + row);
  };
  const hashes: number[] = [];
  for (const word of words) {
    const bytes = Buffer.from(word);
    const hash = hashBytes(bytes);
    const entry = dictionary.find(bytes, hash);
    if (entry < 0 ? word.startsWith('__label__') : entry >= dictionary.wordCount) continue;
    if (entry >= 0) rows.push(entry);
    hashes.push(hash);
    if (word === END_OF_LINE) break;
    if (settings.maxn > 0 && settings.buckets > 0) addCharacterNgrams(word, settings, addBucket);
  }
  if (settings.buckets > 0 && settings.wordNgrams > 1) addWordNgrams(hashes, settings, addBucket);
  return rows;
}

function addCharacterNgrams(word: string, { minn, maxn, buckets }: NgramSettings, add: (bucket: number) => void): void {
  const bytes = Buffer.from(`<${word}>`);
  const isContinuation = (at: number) => ((bytes[at] ?? 0) & 0xc0) === 0x80;
  for (let start = 0; start < bytes.length; start++) {
    if (isContinuation(start)) continue;
    for (let end = start, length = 1; end < bytes.length && length <= maxn; length++) {
      do end++;
      while (isContinuation(end));
      const isBracket = length === 1 && (start === 0 || end === bytes.length);
      if (length >= minn && !isBracket) add((hashBytes(bytes, start, end) >>> 0) % buckets);
    }
  }
}

function addWordNgrams(hashes: number[], { wordNgrams, buckets }: NgramSettings, add: (bucket: number) => void): void {
  hashes.forEach((first, at) => {
    let hash = BigInt(first);
    for (const next of hashes.slice(at + 1, at + wordNgrams)) {
      hash = BigInt.asUintN(64, hash * WORD_NGRAM_FACTOR + BigInt(next));
      add(Number(hash % BigInt(buckets)));
    }
  });
}
