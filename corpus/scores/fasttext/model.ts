import { UsageError } from '../../../support/errors.ts';
import { Dictionary } from './dictionary.ts';
import { readMatrix } from './matrix.ts';
import type { ModelReader } from './model-reader.ts';

const NEWEST_VERSION = 12;
const SUPERVISED = 3;

function readSettings(reader: ModelReader) {
  const header = reader.bytes(64);
  const field = (index: number) => header.readInt32LE(4 * index);
  const version = field(1);
  if (version > NEWEST_VERSION)
    throw new UsageError(`${reader.path} is in fastText's format ${version}, which is too new`);
  if (field(9) !== SUPERVISED) throw new UsageError(`${reader.path} holds fastText word vectors, not a classifier`);
  // Classifiers of format 11 had no character n-grams, whatever their header says.
  const maxn = version === 11 ? 0 : field(12);
  return { dimension: field(2), wordNgrams: field(7), loss: field(8), buckets: field(10), minn: field(11), maxn };
}

export type FastTextModel = ReturnType<typeof readModel>;

export function readModel(reader: ModelReader) {
  const settings = readSettings(reader);
  const dictionary = new Dictionary(reader);
  const isQuantized = reader.flag();
  const input = readMatrix(reader, isQuantized);
  const output = readMatrix(reader, reader.flag() && isQuantized);
  const { labels, wordCount, keptBuckets } = dictionary;
  const hasRows = input.rows === wordCount + (keptBuckets?.size ?? settings.buckets) && output.rows === labels.length;
  reader.expect(
    hasRows && input.columns === settings.dimension && output.columns === input.columns,
    'its sizes disagree',
  );
  return { settings, dictionary, input, output };
}

/**
 * The Huffman tree of the labels' counts, which come sorted from the highest. The labels are the first nodes. Each
 * further node has a row of the output matrix, and this gives its children by that row. The last is the root.
 */
export function treeOf({ labels }: Dictionary): [left: number, right: number][] {
  const counts = labels.map(({ count }) => count);
  let [leaf, inner] = [counts.length - 1, counts.length];
  const takeRarest = () => (leaf >= 0 && (counts[leaf] ?? 0) < (counts[inner] ?? Infinity) ? leaf-- : inner++);
  return labels.slice(1).map(() => {
    const [left, right] = [takeRarest(), takeRarest()];
    counts.push((counts[left] ?? 0) + (counts[right] ?? 0));
    return [left, right];
  });
}
