/** Digits with marks between them. A space or an apostrophe belongs to the number only before a group of three. */
const NUMERAL = /(?:\d|(?<![\p{L}\d.])\.(?=\d))(?:\d|[.,](?=\d)|[ '’](?=\d{3}(?!\d)))*/u;
/** Before the number or its currency, but not a dash that follows a word or stands apart. */
const MINUS = /(?:^|[\s:(=])[-−–](?:[A-Z]{0,3}\p{Sc} ?)?$|\p{Sc} ?[-−]$/u;
const GROUPED = /^(?:\d+|[1-9]\d{0,2}(?:(?:_\d{2})*_\d{3}|(?:_\d{3})+))$/;
const MULTIPLIERS: Record<string, number> = { 千: 3, 万: 4, 萬: 4, 亿: 8, 億: 8 };
/** The zeros of the Arabic, Persian, Devanagari, Bengali and Thai digits. */
const ZEROS = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50];

const withAsciiDigits = (text: string) =>
  text
    .normalize('NFKC')
    .replace(/\s/g, ' ')
    .replaceAll('٫', '.')
    .replaceAll('٬', ',')
    .replace(/\p{Nd}/gu, (digit) => {
      const value = ZEROS.map((zero) => digit.charCodeAt(0) - zero).find((offset) => offset >= 0 && offset < 10);
      return String(value ?? digit);
    });

/** The last mark, unless it is repeated or can be one between thousands: prices seldom have three decimals. */
function decimalMarkOf(numeral: string): string | undefined {
  const marks = numeral.replace(/\d/g, '');
  const last = marks.at(-1);
  if ((last !== '.' && last !== ',') || marks.indexOf(last) < marks.length - 1) return undefined;
  return /^[1-9]\d{0,2}[.,]\d{3}$/.test(numeral) ? undefined : last;
}

/** The first number in a text, as any country writes it. Undefined if there is none, or its marks make no sense. */
export function readNumber(written: string, decimalMark?: string): number | undefined {
  const text = withAsciiDigits(written);
  const found = NUMERAL.exec(text);
  if (!found) return undefined;
  const [numeral] = found;
  const after = text.slice(found.index + numeral.length);
  const [, scale = '', rest] = /^ ?([千万萬亿億])([\d千万萬])?/.exec(after) ?? [];
  // In `1万2000` the first number is only a part.
  if (rest) return undefined;
  const mark = decimalMark ?? (scale && !numeral.includes(',') ? '.' : decimalMarkOf(numeral));
  const [whole = '', fraction = '0', extra] = mark ? numeral.split(mark) : [numeral];
  if (extra !== undefined || /\D/.test(fraction) || !GROUPED.test(whole.replace(/\D/g, '_') || '0')) return undefined;
  const exponent = MULTIPLIERS[scale] ?? /^e([+-]?\d+)\b/i.exec(after)?.[1] ?? 0;
  const sign = MINUS.test(text.slice(0, found.index)) ? '-' : '';
  const value = Number(`${sign}${whole.replace(/\D/g, '')}.${fraction}e${exponent}`);
  return Number.isFinite(value) ? value : undefined;
}
