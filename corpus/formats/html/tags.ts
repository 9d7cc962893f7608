import { HashIndex, hashOf } from './hash.ts';

export interface Tag {
  /** Empty for a tag that HTML does not define. */
  readonly name: string;
  readonly hash: number;
  readonly traits: number;
  /** A small number of its own, for tables. All tags with no name have 0. */
  readonly index: number;
}

/** Has no content and no end tag. */
export const VOID = 1;
/** Its content is text up to its end tag, whatever that looks like. */
export const RAW = 2;
/** Starts a new block of text. */
export const BLOCK = 4;
export const CLOSES_PARAGRAPH = 8;
/** An end tag inside it cannot close anything outside it. */
export const SCOPE = 16;
export const HEADING = 32;
export const TABLE_PART = 64;
/** Its content is not shown as running text. */
export const UNSEEN = 128;
/** SVG and MathML, in which `/>` closes an element. */
export const FOREIGN = 256;
export const FORMATTING = 512;
export const PREFORMATTED = 1024;
/** Presentation MathML, and the annotations that go with it. */
export const MATHML = 2048;

const HEADINGS = 'h1 h2 h3 h4 h5 h6';
const TABLE_PARTS = 'caption tbody td tfoot th thead tr';
const SECTIONS = `address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure
  footer form header hgroup hr li listing main menu nav ol p plaintext pre search section summary table ul xmp
  ${HEADINGS}`;

const MATHML_NAMES = `annotation annotation-xml maction math menclose merror mfenced mfrac mi mlabeledtr mmultiscripts mn mo
  mover mpadded mphantom mprescripts mroot mrow ms mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder
  munderover none semantics`;

const NAMES_BY_TRAIT: [trait: number, names: string][] = [
  [VOID, 'area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr'],
  [RAW, 'iframe noembed plaintext script style textarea title xmp'],
  [BLOCK, `${SECTIONS} ${TABLE_PARTS} legend noscript noframes`],
  [CLOSES_PARAGRAPH, SECTIONS],
  [SCOPE, 'applet caption marquee object table td template th'],
  [HEADING, HEADINGS],
  [TABLE_PART, TABLE_PARTS],
  [
    UNSEEN,
    'annotation audio canvas datalist iframe noembed rp rt rtc script select style svg template textarea title video',
  ],
  [FOREIGN, 'math svg'],
  [FORMATTING, 'a b big code em font i nobr s small strike strong tt u'],
  [PREFORMATTED, 'listing plaintext pre xmp'],
  [MATHML, MATHML_NAMES],
  [
    0,
    'abbr bdi body button cite clipboard-copy del head html ins kbd label mark mjx-container q rb samp slot span sub sup time var',
  ],
];

const TAGS = new Map<number, Tag>();
for (const [trait, names] of NAMES_BY_TRAIT) {
  for (const name of names.split(/\s+/)) {
    const hash = hashOf(name);
    // A property key is interned, which makes comparing it with a literal as cheap as comparing numbers.
    const [interned = name] = Object.keys({ [name]: true });
    const { traits = 0, index = TAGS.size + 1 } = TAGS.get(hash) ?? {};
    TAGS.set(hash, { name: interned, hash, traits: trait | traits, index });
  }
}
// XHTML, as publishers and word processors write it, gives MathML a prefix.
for (const name of MATHML_NAMES.split(/\s+/)) {
  const tag = TAGS.get(hashOf(name));
  if (tag) for (const prefix of ['m:', 'mml:']) TAGS.set(hashOf(prefix + name), tag);
}

const PLACES = new HashIndex([...TAGS.keys()]);
const TAGS_BY_PLACE = [...TAGS.values()];
/** More than any `Tag.index`. */
export const TAG_COUNT = TAGS.size + 1;

export function tagByHash(hash: number): Tag {
  const place = PLACES.placeOf(hash);
  return place < 0 ? { name: '', hash, traits: 0, index: 0 } : (TAGS_BY_PLACE[place] as Tag);
}

export const tagNamed = (name: string): Tag => tagByHash(hashOf(name));

/** A table by `Tag.index`, out of lists of the tags that have each bit. */
export function bitsByTag(groups: [bit: number, names: string][]): Int32Array {
  const table = new Int32Array(TAG_COUNT);
  for (const [bit, names] of groups) for (const name of names.split(' ')) table[tagNamed(name).index] = bit;
  return table;
}
