import { UsageError } from '../../support/errors.ts';
import { contentHashOf } from '../draft.ts';
import { splitFingerprints, textFingerprints } from '../duplicates/fingerprints.ts';
import { linesOf } from '../file-lines.ts';
import { tokenize } from '../tokens.ts';

function textOf(line: string): unknown {
  try {
    return JSON.parse(line).text;
  } catch {
    return undefined;
  }
}

export async function* textsOfExport(path: string): AsyncIterable<string> {
  if (/\.(?:parquet|csv)(?:\.gz)?$/i.test(path))
    throw new UsageError(`skip.exports: ${path} is not JSON Lines, which is the one format that it reads`);
  let number = 0;
  for await (const line of linesOf(path)) {
    number++;
    if (line.trim() === '') continue;
    const text = textOf(line);
    if (typeof text !== 'string')
      throw new UsageError(`skip.exports: line ${number} of ${path} is no JSON object with a "text"`);
    yield text;
  }
}

export const fingerprintsOfText = (text: string): Buffer => textFingerprints(contentHashOf(text), tokenize(text));

/** Gives a test of whether the export has a fingerprint. They are kept as one sorted array, at 8 bytes each. */
export async function loadExport(path: string): Promise<(fingerprint: bigint) => boolean> {
  const pieces: Buffer[] = [];
  for await (const text of textsOfExport(path)) pieces.push(fingerprintsOfText(text));
  const sorted = new BigInt64Array(pieces.reduce((sum, { length }) => sum + length / 8, 0));
  let filled = 0;
  for (const piece of pieces) for (const fingerprint of splitFingerprints(piece)) sorted[filled++] = fingerprint;
  sorted.sort();
  return (fingerprint) => {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((sorted[middle] as bigint) < fingerprint) low = middle + 1;
      else high = middle;
    }
    return sorted[low] === fingerprint;
  };
}
