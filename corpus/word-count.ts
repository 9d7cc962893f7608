/** The mean length of a word in scripts that are written without spaces, in UTF-16 units. */
const UNSPACED_SCRIPTS: [first: number, last: number, unitsPerWord: number][] = [
  [0x0e01, 0x0eff, 4], // Thai and Lao
  [0x0f40, 0x0fbc, 4], // Tibetan
  [0x1000, 0x109f, 4.5], // Myanmar
  [0x1780, 0x17d3, 4.7], // Khmer
  [0x3041, 0x309f, 1.7], // Hiragana
  [0x30a1, 0x30ff, 4.2], // Katakana
  [0x3400, 0x9fff, 1.65], // Han
];
const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u;

/**
 * Counts what stands between spaces and holds a letter or digit, so Markdown marks are not words.
 * Text without spaces is counted by its script's mean word length: a dictionary would cost more than the whole page.
 */
export function countWords(text: string): number {
  let words = 0;
  let counted = false;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code <= 32) counted = false;
    else if (code < 0x80) {
      if (counted || !isAsciiWordCharacter(code)) continue;
      words++;
      counted = true;
    } else {
      const share = code < 0x0e01 ? 0 : shareOfWord(code);
      if (share > 0) {
        words += share;
        counted = false;
      } else if (!counted && LETTER_OR_DIGIT.test(text.slice(at, at + 2))) {
        words++;
        counted = true;
      }
    }
  }
  return Math.ceil(words);
}

const isAsciiWordCharacter = (code: number) => ((code | 32) >= 97 && (code | 32) <= 122) || (code >= 48 && code <= 57);

function shareOfWord(code: number): number {
  for (const script of UNSPACED_SCRIPTS) if (code >= script[0] && code <= script[1]) return 1 / script[2];
  return 0;
}
