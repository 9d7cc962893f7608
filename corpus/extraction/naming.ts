import type { Part } from './outline.ts';
import { rolesOf } from './roles.ts';
import { hashWords, type Lexicon } from './words.ts';

const MAX_NAME_WORDS = 16;
const MAX_NAME_BYTES = 160;

/** The words of an element's `class` and `id`, as hashes. */
export function namesOf(bytes: Buffer, part: Part): number[] {
  const names: number[] = [];
  hashWords(bytes, part.idStart, part.idEnd, names, MAX_NAME_WORDS);
  hashWords(bytes, part.itempropStart, part.itempropEnd, names, MAX_NAME_WORDS);
  hashWords(bytes, part.classStart, part.classEnd, names, MAX_NAME_WORDS);
  return names;
}

/** What an element's `class` and `id` say of it. */
export interface Naming {
  /** The same for elements with the same names, digits apart. Zero for an element with none. */
  key: number;
  first: number;
  /** Bits in the order of `ROLES`. */
  roles: number;
  /** The mean, the least and the greatest leaning of its names. */
  mean: number;
  least: number;
  greatest: number;
  /** The mean and the least of their leanings amid main text. */
  innerMean: number;
  innerLeast: number;
}

function namingOf(key: number, first: number, roles: number): Naming {
  return { key, first, roles, mean: 0, least: 0, greatest: 0, innerMean: 0, innerLeast: 0 };
}

const UNNAMED = namingOf(0, 0, 0);

/** Reads each of a page's names once, however many elements bear it. */
export class Namings {
  private readonly bytes: Buffer;
  private readonly lexicon: Lexicon;
  private readonly known = new Map<number, Naming>([[0, UNNAMED]]);

  constructor(bytes: Buffer, lexicon: Lexicon) {
    this.bytes = bytes;
    this.lexicon = lexicon;
  }

  of(part: Part): Naming {
    if (part.classEnd === 0 && part.idEnd === 0 && part.itempropEnd === 0) return UNNAMED;
    const names = namesOf(this.bytes, part);
    const key = names.reduce((hash, name) => (Math.imul(hash, 31) + name) & 0x3fffffff, 0);
    return this.known.get(key) ?? this.read(part, names, key);
  }

  private read(part: Part, names: number[], key: number): Naming {
    const textAt = (start: number, end: number) =>
      end > start ? this.bytes.toString('latin1', start, Math.min(end, start + MAX_NAME_BYTES)) : '';
    const roles = rolesOf(
      `${textAt(part.idStart, part.idEnd)} ${textAt(part.itempropStart, part.itempropEnd)} ${textAt(part.classStart, part.classEnd)}`.trim(),
    );
    const naming = namingOf(key, names[0] ?? 0, roles);
    for (const name of names) {
      const leaning = this.lexicon.names.of(name);
      const inner = this.lexicon.innerNames.of(name);
      naming.mean += leaning / (names.length + 0.5);
      naming.least = Math.min(naming.least, leaning);
      naming.greatest = Math.max(naming.greatest, leaning);
      naming.innerMean += inner / (names.length + 0.5);
      naming.innerLeast = Math.min(naming.innerLeast, inner);
    }
    this.known.set(key, naming);
    return naming;
  }
}
