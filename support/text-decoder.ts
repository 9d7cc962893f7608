import { isUtf8 } from 'node:buffer';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { UsageError } from './errors.ts';

const LF = 0x0a;
const CR = 0x0d;
const NOTHING = Buffer.alloc(0);

/**
 * Decodes a user's file piece by piece, and turns every kind of line end into LF. Call it with no piece at the end.
 * `head` is the start of the file. Only UTF-16 is settled there: a list can be plain ASCII for a million lines
 * before its first Chinese name.
 */
export function createTextDecoder(head: Buffer, name: string): (piece?: Buffer) => string {
  const decode = decoderFor(head, name);
  let endedInCr = false;
  return (piece) => {
    const decoded = decode(piece);
    const text = endedInCr && decoded.startsWith('\n') ? decoded.slice(1) : decoded;
    if (decoded !== '') endedInCr = decoded.endsWith('\r');
    // Files joined with `cat` have byte order marks in the middle too.
    return text.replace(/\r\r?\n|\r/g, '\n').replace(/^\ufeff+/gm, '');
  };
}

function decoderFor(head: Buffer, name: string): (piece?: Buffer) => string {
  const sample = head.subarray(0, 4096);
  if (/^(?:fffe0000|0000feff)/.test(sample.toString('hex', 0, 4))) {
    throw new UsageError(`${name} is in UTF-32; save it as UTF-8`);
  }
  const encoding = getBOMEncoding(sample) ?? unmarkedUtf16(sample);
  if (encoding?.startsWith('utf-16')) {
    const decoder = new TextDecoder(encoding);
    return (piece) => decoder.decode(piece, { stream: piece !== undefined });
  }
  const controls = sample.filter((byte) => byte < 0x09 || (byte > CR && byte < 0x1a)).length;
  if (controls > 1 && controls > sample.length / 100) throw new UsageError(`${name} is not a text file`);
  return createLineDecoder();
}

/** ASCII text in UTF-16 has a zero in every other byte. */
function unmarkedUtf16(sample: Buffer): string | undefined {
  const zerosAt = (parity: number) => sample.filter((byte, index) => byte === 0 && index % 2 === parity).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  if (Math.max(even, odd) < sample.length / 5 || Math.min(even, odd) * 4 >= Math.max(even, odd)) return undefined;
  return odd > even ? 'utf-16le' : 'utf-16be';
}

/** Decodes whole lines only, since no character of these encodings holds a CR or LF byte. */
function createLineDecoder(): (piece?: Buffer) => string {
  let unfinished: Buffer[] = [];
  let legacyEncoding: string | undefined;

  return (piece) => {
    const end = piece ? wholeCharactersIn(piece) : 0;
    if (piece && end === 0) {
      unfinished.push(piece);
      return '';
    }
    const bytes = Buffer.concat([...unfinished, piece?.subarray(0, end) ?? NOTHING]);
    unfinished = piece ? [piece.subarray(end)] : [];
    if (isUtf8(bytes)) return bytes.toString();

    const lines = bytes
      .toString('latin1')
      .split(/(?<=[\r\n])/)
      .map((line) => Buffer.from(line, 'latin1'));
    const foreign = lines.filter((line) => !isUtf8(line));
    legacyEncoding ??= guessLegacyEncoding(Buffer.concat(foreign));
    const decoder = new TextDecoder(legacyEncoding);
    // A short GB18030 line can be valid UTF-8 by chance. Where many are, the file was pasted together from both.
    const utf8Lines = lines.filter((line) => line.some((byte) => byte > 0x7f)).length - foreign.length;
    if (legacyEncoding === 'gb18030' && utf8Lines < foreign.length) return decoder.decode(bytes);
    return lines.map((line) => (isUtf8(line) ? line.toString() : decoder.decode(line))).join('');
  };
}

/** Up to the last line end. A file of one long line, such as minified JSON, is cut after a comma instead. */
const wholeCharactersIn = (piece: Buffer): number =>
  Math.max(piece.lastIndexOf(LF), piece.lastIndexOf(CR)) + 1 || piece.lastIndexOf(',') + 1;

/** Accented letters come alone or in pairs inside ASCII words. Chinese comes in runs of high bytes. */
function guessLegacyEncoding(bytes: Buffer): string {
  const runs = bytes
    .toString('latin1')
    .matchAll(/([A-Za-z]?)((?:[\x81-\xfe]\d[\x81-\xfe]\d|[\x80-\xff])+)(?=([A-Za-z]?))/g);
  let chineseLead = 0;
  for (const [, before, high = '', after] of runs) {
    // The commonest Chinese characters start with a byte that is no lower-case letter in windows-1252.
    const isChinesePair = high.length === 2 && (high < '\xd8' ? !(before && after) : !(before || after));
    chineseLead += high.length > 2 || isChinesePair ? high.length : -high.length;
  }
  const damaged = new TextDecoder('gb18030').decode(bytes).split('\ufffd').length - 1;
  return chineseLead > damaged * 10 ? 'gb18030' : 'windows-1252';
}
