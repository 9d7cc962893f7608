import { hashOfRun, scramble, type Tokens } from '../tokens.ts';

// These numbers and the hashes are a stored format: with others, no document would meet those already claimed.
const SHINGLE_TOKENS = 5;
/** Texts of Jaccard similarity J share a band with the chance 1 - (1 - J^12)^12: 98% at 0.9, and 0.02% at 0.4. */
const BANDS = 12;
const BINS_PER_BAND = 12;
const BINS = BANDS * BINS_PER_BAND;
const FINGERPRINT_BYTES = 8;
export const TEXT_FINGERPRINTS = 1 + BANDS;

/**
 * MinHash at one hash a shingle, not one for each bin: a shingle falls into one bin, which keeps its least. A short text
 * leaves bins empty, so it is hashed anew for those until none is (Dahlgaard, Knudsen and Thorup's fast sketch).
 */
function sketch(all: number[]): number[] {
  let shingles = all;
  const least = new Array<number>(BINS).fill(0);
  const filledInRound = new Array<number>(BINS).fill(0);
  for (let round = 1, empty = BINS; empty > 0; round++) {
    // A long text that leaves a bin empty is nearly all repeats, and would be slow to go through again and again.
    if (round === 2 && shingles.length > 10 * BINS) shingles = [...new Set(shingles)];
    const salt = scramble(round);
    for (const shingle of shingles) {
      const hash = scramble(shingle ^ salt) >>> 2;
      const bin = hash % BINS;
      if (filledInRound[bin] === 0) empty--;
      else if (filledInRound[bin] !== round || hash >= (least[bin] ?? 0)) continue;
      least[bin] = hash;
      filledInRound[bin] = round;
    }
  }
  return least;
}

function shinglesOf(hashes: number[]): number[] {
  const size = Math.min(SHINGLE_TOKENS, hashes.length);
  const shingles: number[] = [];
  for (let start = 0; start + size <= hashes.length; start++) shingles.push(hashOfRun(hashes, start, size) >> 2);
  return shingles;
}

/** The least hash in each bin. The share of bins in which two texts agree estimates their Jaccard similarity. */
export const sketchOf = ({ hashes }: Tokens): number[] => sketch(shinglesOf(hashes));

/** What a document claims: first its exact text, then each band of its sketch. */
export function textFingerprints(contentHash: string, { hashes }: Tokens): Buffer {
  const bands = hashes.length > 0 ? BANDS : 0;
  const fingerprints = Buffer.alloc((1 + bands) * FINGERPRINT_BYTES);
  fingerprints.write(contentHash, 0, FINGERPRINT_BYTES, 'hex');
  const least = sketch(shinglesOf(hashes));
  for (let band = 0; band < bands; band++) {
    let [high, low] = [band, ~band];
    for (const hash of least.slice(band * BINS_PER_BAND, (band + 1) * BINS_PER_BAND)) {
      high = scramble(high ^ hash);
      low = scramble(low + Math.imul(hash, 0x9e3779b1));
    }
    fingerprints.writeInt32BE(high, (1 + band) * FINGERPRINT_BYTES);
    fingerprints.writeInt32BE(low, (1 + band) * FINGERPRINT_BYTES + 4);
  }
  return fingerprints;
}

export const splitFingerprints = (fingerprints: Buffer): bigint[] =>
  Array.from({ length: fingerprints.length / FINGERPRINT_BYTES }, (_, index) =>
    fingerprints.readBigInt64BE(index * FINGERPRINT_BYTES),
  );
