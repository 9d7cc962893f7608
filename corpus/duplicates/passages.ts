/**
 * A passage is a paragraph, a list item, a block of code or a table. Pages of one site that share passages are found by
 * the passages' keys. A paragraph's key comes from its first words alone, so that an excerpt meets the paragraph that it
 * was cut from, and a second hash says whether the two are equal.
 */
import { fenceIn, hashOfRun, type Line, scramble, type Tokens, tokenize } from '../tokens.ts';

// These numbers, the hashes and the layout below are a stored format.
const MIN_TOKENS = 8;
const OPENING_TOKENS = 12;
/** A page with more is left alone, which bounds what one page can cost the store. */
const MAX_PASSAGES = 5000;
const LIST_ITEM = /^(?:-|\w{1,4}\.) /;

/** `paragraph` stands on its own. `part` is a list item, or introduces what follows. `block` is code or a table. */
const KINDS = ['paragraph', 'part', 'block'] as const;

export interface Passage {
  key: bigint;
  /** Of all its tokens. */
  hash: number;
  tokens: number;
  kind: (typeof KINDS)[number];
}

export interface Passages {
  /** Of the whole text, with its headings, quotations and short lines, which are no passages. */
  tokens: number;
  list: Passage[];
}

type Span = Pick<Line, 'first' | 'end' | 'text'> & Pick<Passage, 'kind'> & { opening: number };

function spansOf({ lines }: Tokens): Span[] {
  const spans: Span[] = [];
  let openFence: string | undefined;
  let block: Span | undefined;
  for (const { text, first, end, syllables } of lines) {
    const fence = fenceIn(text);
    if (openFence || fence || text.startsWith('|')) {
      if (!block) spans.push({ first, end, text: '', kind: 'block', opening: Infinity });
      block = spans.at(-1) as Span;
      block.end = end;
      openFence = openFence ? (fence === openFence ? undefined : openFence) : fence;
      continue;
    }
    block = undefined;
    // In a script without spaces a token is one letter, and says about half as much as a word.
    const scale = 2 * syllables > end - first ? 2 : 1;
    if (end - first < MIN_TOKENS * scale || text.startsWith('#') || text.startsWith('>')) continue;
    const isPart = LIST_ITEM.test(text) || text.endsWith(':') || text.endsWith('：') || text.startsWith('$$');
    spans.push({ first, end, text, kind: isPart ? 'part' : 'paragraph', opening: OPENING_TOKENS * scale });
  }
  return spans.filter(({ first, end }) => end - first >= MIN_TOKENS);
}

const [HEAD_BYTES, HASH, TOKENS, KIND, PASSAGE_BYTES] = [4, 8, 12, 15, 16];

/** A text's passages, packed for a draft. Keys are made with the host, so that only one site's pages meet. */
export function packPassages(host: string, tokens: Tokens): Buffer {
  const { hashes } = tokens;
  const spans = spansOf(tokens);
  if (spans.length === 0 || spans.length > MAX_PASSAGES) return Buffer.alloc(0);
  const site = hashOfRun([...Buffer.from(host)], 0, host.length);
  const bytes = Buffer.alloc(HEAD_BYTES + spans.length * PASSAGE_BYTES);
  bytes.writeUInt32BE(hashes.length);
  spans.forEach(({ first, end, kind, opening }, index) => {
    const at = HEAD_BYTES + index * PASSAGE_BYTES;
    const size = Math.min(opening, end - first);
    bytes.writeInt32BE(scramble(site ^ hashOfRun(hashes, first, size)), at);
    bytes.writeInt32BE(scramble(site + hashOfRun(hashes, first + 1, size - 1)), at + 4);
    bytes.writeInt32BE(hashOfRun(hashes, first, end - first), at + HASH);
    bytes.writeUIntBE(Math.min(end - first, 0xffffff), at + TOKENS, 3);
    bytes[at + KIND] = KINDS.indexOf(kind);
  });
  return bytes;
}

export function unpackPassages(bytes: Buffer): Passages {
  const list: Passage[] = [];
  for (let at = HEAD_BYTES; at + PASSAGE_BYTES <= bytes.length; at += PASSAGE_BYTES)
    list.push({
      key: bytes.readBigInt64BE(at),
      hash: bytes.readInt32BE(at + HASH),
      tokens: bytes.readUIntBE(at + TOKENS, 3),
      kind: KINDS[bytes.readUInt8(at + KIND)] ?? 'part',
    });
  return { tokens: list.length > 0 ? bytes.readUInt32BE() : 0, list };
}

/** The text without the paragraphs at these places among its passages, or a heading that only they stood under. */
export function withoutPassages(text: string, places: number[]): string {
  const spans = spansOf(tokenize(text));
  const cut = new Set(places.map((place) => spans[place]?.text));
  const blocks = text.split('\n\n');
  const isCut = (index: number) => cut.has(blocks[index]?.trim() ?? '');
  const lastLeft = blocks.findLastIndex((_, index) => !isCut(index));
  const headsNothing = (index: number) => index === lastLeft && isCut(index + 1) && blocks[index]?.startsWith('#');
  return blocks.filter((_, index) => !isCut(index) && !headsNothing(index)).join('\n\n');
}
