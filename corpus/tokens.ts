/** What a character does to a token. Zero is for those not met yet. */
const [SPACE, SYMBOL, LETTER, DIGIT, MARK, SYLLABLE] = [1, 2, 3, 4, 5, 6];
const UNSPACED = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}\p{sc=Tibt}ー]/u;
const FNV_PRIME = 0x01000193;

/** For each UTF-16 unit: its kind in the high half, and its lower case in the low. Filled in as units are met. */
const traitsByUnit = new Int32Array(0x10000);

function kindOf(unit: number): number {
  // Surrogates: a second half goes with its first, and a first half tells Han and emoji from other scripts.
  if (unit >= 0xdc00 && unit <= 0xdfff) return MARK;
  if (unit >= 0xd800 && unit <= 0xdbff) return unit >= 0xd840 ? SYLLABLE : unit >= 0xd83c ? SYMBOL : LETTER;
  const character = String.fromCharCode(unit);
  if (/\p{L}/u.test(character)) return UNSPACED.test(character) ? SYLLABLE : LETTER;
  if (/[\p{M}\u200c\u200d]/u.test(character)) return MARK;
  if (/\p{N}/u.test(character)) return DIGIT;
  return /\s/.test(character) ? SPACE : SYMBOL;
}

function learn(unit: number): number {
  const traits = (kindOf(unit) << 16) | String.fromCharCode(unit).toLowerCase().charCodeAt(0);
  traitsByUnit[unit] = traits;
  return traits;
}

export interface Line {
  /** Without the white space around it. */
  text: string;
  /** Its tokens are those from `first` up to, but not including, `end`. */
  first: number;
  end: number;
  /** Characters that are not white space. */
  characters: number;
  letters: number;
  /** Tokens of scripts that are written without spaces. */
  syllables: number;
}

const FENCE = /^(?:[->] |-?\w+\. )*(`{3,})[\w+#-]*$/;

/** The backticks with which a line opens or closes a block of code, if it does. */
export const fenceIn = (line: string): string | undefined => (line.includes('```') ? FENCE.exec(line)?.[1] : undefined);

/** A text as integers, which the filters, the keyword list and MinHash all read. */
export interface Tokens {
  /** One for each word, in lower case. In a script without spaces, one for each letter with its marks. */
  hashes: number[];
  /** Those that are not blank. */
  lines: Line[];
}

export function tokenize(text: string): Tokens {
  const tokens: Tokens = { hashes: [], lines: [] };
  for (let start = 0; start < text.length; ) {
    const newline = text.indexOf('\n', start);
    const end = newline < 0 ? text.length : newline;
    if (end > start) addLine(tokens, text, start, end);
    start = end + 1;
  }
  return tokens;
}

function addLine({ hashes, lines }: Tokens, text: string, start: number, end: number): void {
  const first = hashes.length;
  let spaces = 0;
  let letters = 0;
  let syllables = 0;
  let hash = 0;
  let length = 0;
  let inSyllable = false;
  for (let at = start; at <= end; at++) {
    const unit = at < end ? text.charCodeAt(at) : 32;
    const traits = traitsByUnit[unit] || learn(unit);
    const kind = traits >> 16;
    if (length > 0 && (kind <= SYMBOL || kind === SYLLABLE || (inSyllable && kind !== MARK))) {
      // Thirty bits, which V8 keeps in an array without boxing them.
      hashes.push(hash >> 2);
      length = 0;
    }
    if (kind === SPACE) spaces++;
    if (kind <= SYMBOL || (kind === MARK && length === 0)) continue;
    if (length++ === 0) {
      hash = 0x811c9dc5 | 0;
      inSyllable = kind === SYLLABLE;
      if (inSyllable) syllables++;
    }
    hash = Math.imul(hash ^ (traits & 0xffff), FNV_PRIME);
    if (kind !== DIGIT) letters++;
  }
  const characters = end + 1 - start - spaces;
  if (characters > 0)
    lines.push({ text: text.slice(start, end).trim(), first, end: hashes.length, characters, letters, syllables });
}

/** Spreads every bit of a 32-bit integer over all the others, one to one. The constants are MurmurHash3's. */
export function scramble(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

/** The hash of the `size` tokens from `start` on. */
export function hashOfRun(hashes: number[], start: number, size: number): number {
  let hash = size;
  for (let at = start; at < start + size; at++)
    hash = Math.imul((hash ^ (hash >>> 15)) + (hashes[at] ?? 0), 0x9e3779b1);
  return hash ^ (hash >>> 15);
}
