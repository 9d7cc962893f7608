import { LRUCache } from 'lru-cache';
import type { Thresholds } from '../../../schemas/settings/quality.ts';
import type { VerdictName } from '../../../schemas/verdicts.ts';
import { type Line, type Tokens, tokenize } from '../../tokens.ts';
import { Prose } from './prose.ts';
import { repeatedLineTokens, repeatsOf } from './repetition.ts';

const SHORT_LINE_CHARACTERS = 30;
/** A letter of a script without spaces says about as much as this many Latin ones. */
const CHARACTERS_PER_SYLLABLE = 2;
/** Under this, a mean or a list of common words says little about the prose between the code and the tables. */
const MIN_PROSE_TOKENS = 50;
const SENTENCE_END = /[.!?:;]["'”’»)\]]*(?: |$)|(?![.!?])\p{Sentence_Terminal}|[：；།]/u;
const SYMBOL = /#[^#\s]|\.{3,}|…+/g;
/** Most lines have none, and a plain search shows that far sooner than the pattern. */
const SYMBOL_STARTS = ['#', '...', '…'];
const PLACEHOLDER = /\b(?:lorem|ipsum|dolor|amet|consectetur|adipiscing|elit|eiusmod|tempor|incididunt|aliqua)\b/gi;

export interface Measure {
  rule: VerdictName;
  value: number;
  least?: number;
  most?: number;
}

export interface Text {
  tokens: Tokens;
  wordCount: number;
  languageScore: number;
}

const isShort = ({ characters, syllables }: Line) =>
  characters + syllables * (CHARACTERS_PER_SYLLABLE - 1) <= SHORT_LINE_CHARACTERS;

const endsInEllipsis = ({ text }: Line) => text.endsWith('...') || text.endsWith('…') || text.endsWith('…]');

const hashesOf = new LRUCache<string, number[]>({ max: 200, memoMethod: (words) => tokenize(words).hashes });

const occurrences = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

function* measureRepetition(prose: Prose, wordCount: number, limits: Thresholds): Iterable<Measure> {
  const all = prose.allTokenCount;
  const tokensPerWord = Math.max(1, prose.sum(({ syllables }) => syllables) > 0 ? all / wordCount : 1);
  // In a short text, one name or one refrain is a large share by chance. So the first few repeats are free.
  const share = (tokens: number) => Math.max(0, tokens - limits.freeRepeats * tokensPerWord) / all;
  const runsOf = (words: number) => repeatsOf(prose, Math.round(words * tokensPerWord));
  yield { rule: 'repeated-lines', value: share(repeatedLineTokens(prose)), most: limits.maxRepeatedLines };
  yield { rule: 'repeated-phrase', value: share(runsOf(3).commonest), most: limits.maxRepeatedPhrase };
  yield { rule: 'repeated-passages', value: share(runsOf(8).repeated), most: limits.maxRepeatedPassages };
}

function* measureLines(prose: Prose, limits: Thresholds): Iterable<Measure> {
  const fragments = new Set(prose.lines.filter(({ text }) => !SENTENCE_END.test(text.replace(/^\d+\. /, ''))));
  yield { rule: 'ellipsis-lines', value: prose.shareOfLines(endsInEllipsis), most: limits.maxEllipsisLines };
  const short = prose.shareOfLines((line) => fragments.has(line) && isShort(line));
  yield { rule: 'short-lines', value: short, most: limits.maxShortLines };
  const punctuated = 1 - prose.shareOfLines((line) => fragments.has(line));
  yield { rule: 'no-sentences', value: punctuated, least: limits.minSentenceLines };
}

function* measureWords(prose: Prose, { languageScore }: Text, limits: Thresholds): Iterable<Measure> {
  const { tokenCount, tokens, lines, characters } = prose;
  const letters = prose.sum((line) => line.letters);
  const countOf = (pattern: RegExp) => prose.sum(({ text }) => occurrences(text, pattern));
  yield { rule: 'few-letters', value: letters / characters, least: limits.minLetters };
  const symbols = prose.sum(({ text }) =>
    SYMBOL_STARTS.some((each) => text.includes(each)) ? occurrences(text, SYMBOL) : 0,
  );
  yield { rule: 'symbols', value: symbols / tokenCount, most: limits.maxSymbols };
  if (lines.some(({ text }) => text.includes('orem ipsum') || text.includes('orem Ipsum')))
    yield { rule: 'placeholder-text', value: countOf(PLACEHOLDER) / tokenCount, most: limits.maxPlaceholderWords };
  if (prose.sum(({ syllables }) => syllables) === 0) {
    const value = letters / tokenCount;
    yield { rule: 'word-length', value, least: limits.minWordLength, most: limits.maxWordLength };
  }
  // What is mostly code, formulas or tables has too few sentences for the last two.
  if (characters < prose.allCharacters / 2) return;
  if (limits.stopWords.length > 0) {
    const found = hashesOf.memo(limits.stopWords.join(' ')).filter((hash) => tokens.hashes.includes(hash));
    yield { rule: 'no-stop-words', value: found.length, least: limits.minStopWords };
  }
  yield { rule: 'unsure-language', value: languageScore, least: limits.minLanguageScore };
}

/** The rules of Gopher, C4 and FineWeb, each as what it measures and its bounds. Each is measured only when asked for. */
export function* measureText(text: Text, limits: Thresholds): Iterable<Measure> {
  yield { rule: 'too-short', value: text.wordCount, least: limits.minWords };
  yield { rule: 'too-long', value: text.wordCount, most: limits.maxWords };
  if (text.tokens.hashes.length === 0) return;
  const prose = Prose.of(text.tokens);
  yield* measureRepetition(prose, text.wordCount, limits);
  yield* measureLines(prose, limits);
  if (prose.tokenCount >= MIN_PROSE_TOKENS) yield* measureWords(prose, text, limits);
}
