/** Digits with marks between them. A space or an apostrophe belongs to the number only before a group of three. */
const NUMERAL = /(?:\d|(?<![\p{L}\d.])\.(?=\d))(?:\d|[.,](?=\d)|[ '’](?=\d{3}(?!\d)))*/u;
/** Before the number or its currency, but not a dash that follows a word or stands apart. */
const MINUS = /(?:^|[\s:(=])[-−–](?:[A-Z]{0,3}\p{Sc} ?)?$|\p{Sc} ?[-−]$/u;
const GROUPED = /^(?:\d+|[1-9]\d{0,2}(?:(?:_\d{2})*_\d{3}|(?:_\d{3})+))$/;
/** Powers of ten. A lone `m` is left out, since it is as likely metres. */
const SCALES: [RegExp, number][] = [
  [/^ ?[百백][万萬만]/, 6],
  [/^ ?[千천][万萬만]/, 7],
  [/^ ?[千천]|^[kK](?!\p{L})|^ ?(?:[tT]housand|Tsd)\b/u, 3],
  [/^ ?[万萬만]/, 4],
  [/^ ?[lL]akhs?\b/, 5],
  [/^M(?!\p{L})|^ ?(?:[mM]illion(?:s|en)?|Mio)\b/u, 6],
  [/^ ?[cC]rores?\b/, 7],
  [/^ ?[亿億억]/, 8],
  [/^ ?(?:billions?|bn|Mrd)\b/, 9],
];
/** In `1万2000` the first number is only a part. */
const GOES_ON = /^ ?[百千万萬亿億백천만억]+ ?\d/;
/** As in `19€99`, but not in two prices that have run together, such as `$19$25`. */
const SIGN_AS_MARK = /^([^\d\p{Sc}]*\d+)\p{Sc}(?=\d\d(?![\d.,\p{Sc}]))/u;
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
  const text = withAsciiDigits(written).replace(SIGN_AS_MARK, `$1${decimalMark ?? '.'}`);
  const found = NUMERAL.exec(text);
  if (!found) return undefined;
  const [numeral] = found;
  const after = text.slice(found.index + numeral.length);
  if (GOES_ON.test(after)) return undefined;
  const scale = SCALES.find(([spelling]) => spelling.test(after))?.[1];
  const mark = decimalMark ?? (scale && !numeral.includes(',') ? '.' : decimalMarkOf(numeral));
  const [whole = '', fraction = '0', extra] = mark ? numeral.split(mark) : [numeral];
  if (extra !== undefined || /\D/.test(fraction) || !GROUPED.test(whole.replace(/\D/g, '_') || '0')) return undefined;
  const exponent = scale ?? /^e([+-]?\d+)\b/i.exec(after)?.[1] ?? 0;
  const sign = MINUS.test(text.slice(0, found.index)) ? '-' : '';
  const value = Number(`${sign}${whole.replace(/\D/g, '')}.${fraction}e${exponent}`);
  return Number.isFinite(value) ? value : undefined;
}
