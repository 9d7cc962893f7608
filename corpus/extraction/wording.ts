import { cuesAt } from './cues.ts';
import type { Block } from './outline.ts';
import { Within } from './outline.ts';
import { hashWords, isDigit, isUpper, type Leanings } from './words.ts';

/** A block's opening tells enough, and bounds the cost of long paragraphs. */
const SAMPLE_WORDS = 24;
const SAMPLE_BYTES = 240;

/** What a block's text looks like, measured on its bytes without making a string. */
export class Wording {
  readonly words: number[] = [];
  /** The same for blocks with the same text. */
  fingerprint = 0;
  /** The mean and the least leaning of its words. */
  leaning = 0;
  leastLeaning = 0;
  sampled = 0;
  digits = 0;
  capitals = 0;
  stops = 0;
  symbols = 0;
  notAscii = 0;
  currencySigns = 0;
  italicBytes = 0;
  /** The kinds of the stock phrases in it, as bits of `Cue`, and the place of the first among its words. */
  cues = 0;
  firstCue = SAMPLE_WORDS;
  /** 3 for a full stop, 2 for a question mark, 1 for a colon, 0 for anything else and -1 for an ellipsis. */
  readonly ending: number;

  constructor(bytes: Buffer, block: Block, leanings: Leanings) {
    let ending = 0;
    for (const { start, end, part } of block.runs) {
      hashWords(bytes, start, end, this.words, SAMPLE_WORDS);
      this.count(bytes, start, end);
      ending = endingOf(bytes, start, end) ?? ending;
      if (part.within & Within.italic) this.italicBytes += end - start;
    }
    this.weigh(leanings);
    this.ending = ending;
    this.fingerprint = (this.fingerprint + block.size) & 0x3fffffff;
  }

  get isSentence(): boolean {
    return this.ending === 3;
  }

  /** A sign such as → may stand before the phrase. */
  opensWith(cue: number): boolean {
    return (this.cues & cue) !== 0 && ((cuesAt(this.words, 0) | cuesAt(this.words, 1)) & cue) !== 0;
  }

  shareIn(vocabulary: Set<number>): number {
    let shared = 0;
    for (const word of this.words) if (vocabulary.has(word)) shared++;
    return shared / (this.words.length + 1);
  }

  private weigh(leanings: Leanings): void {
    const { words } = this;
    let mean = 0;
    let least = 0;
    for (let at = words.length - 1; at >= 0; at--) {
      const leaning = leanings.of(words[at] ?? 0);
      mean += leaning / (words.length + 1);
      if (leaning < least) least = leaning;
      const cues = cuesAt(words, at);
      this.cues |= cues;
      if (cues) this.firstCue = at;
    }
    this.leaning = mean;
    this.leastLeaning = least;
  }

  private count(bytes: Buffer, start: number, end: number): void {
    let { sampled, fingerprint } = this;
    for (let at = start; at < end && sampled < SAMPLE_BYTES; at++) {
      const byte = bytes[at] ?? 0;
      if (byte <= 32) continue;
      sampled++;
      fingerprint = (Math.imul(fingerprint, 31) + byte) & 0x3fffffff;
      if (byte >= 97 && byte <= 122) continue;
      if (byte > 127) this.notAscii++;
      this.countMark(byte < 128 ? byte : markAt(bytes, at));
    }
    this.sampled = sampled;
    this.fingerprint = fingerprint;
  }

  private countMark(mark: number): void {
    if (isUpper(mark)) this.capitals++;
    else if (isDigit(mark)) this.digits++;
    else if (mark === STOP || mark === QUESTION) this.stops++;
    else if (mark === DOLLAR) this.currencySigns++;
    else if (mark !== 0 && mark !== COMMA) this.symbols++;
  }
}

const [EXCLAMATION, DOLLAR, COMMA, STOP, COLON, QUESTION, ELLIPSIS] = [33, 36, 44, 46, 58, 63, 1];

/** Other scripts' punctuation and currency signs, by their bytes, as the ASCII marks that do the same work. */
const MARKS = new Map(
  Object.entries({
    '，、،': COMMA,
    '。！．।۔։።': STOP,
    '？؟': QUESTION,
    '：': COLON,
    '€£¥￥₹': DOLLAR,
    '…': ELLIPSIS,
  }).flatMap(([characters, mark]) =>
    [...characters].map((character) => [keyAt(Buffer.from(character), 0), mark] as const),
  ),
);

function keyAt(bytes: Buffer, at: number): number {
  const pair = ((bytes[at] ?? 0) << 8) | (bytes[at + 1] ?? 0);
  return pair < 0xe000 ? pair : (pair << 8) | (bytes[at + 2] ?? 0);
}

const markAt = (bytes: Buffer, at: number): number =>
  (bytes[at] ?? 0) < 0xc0 ? 0 : (MARKS.get(keyAt(bytes, at)) ?? 0);

function endingOf(bytes: Buffer, start: number, end: number): number | undefined {
  let at = end - 1;
  while (at >= start && ((bytes[at] ?? 0) <= 32 || ((bytes[at] ?? 0) & 0xc0) === 0x80)) at--;
  if (at < start) return undefined;
  const mark = markAt(bytes, at) || bytes[at];
  if (mark === ELLIPSIS || (mark === STOP && bytes[at - 1] === STOP)) return -1;
  if (mark === STOP || mark === EXCLAMATION) return 3;
  if (mark === QUESTION) return 2;
  return mark === COLON ? 1 : 0;
}
