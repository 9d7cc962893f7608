import type { Outline, Part } from './outline.ts';
import { hashWords, type Leanings } from './words.ts';

const MAX_NAME_WORDS = 12;

/** The words of an element's `class` and `id`, as hashes. */
export function namesOf(bytes: Buffer, part: Part): number[] {
  const names: number[] = [];
  hashWords(bytes, part.idStart, part.idEnd, names, MAX_NAME_WORDS);
  hashWords(bytes, part.classStart, part.classEnd, names, MAX_NAME_WORDS);
  return names;
}

/** An element seen as a region of the page: what it and its ancestors are called, and what lies around it. */
export class Region {
  readonly part: Part;
  /** The nearest ancestor that holds more blocks. Mere wrappers are stepped over. */
  readonly outer: Region | undefined;
  /** How many such ancestors there are. */
  readonly level: number;
  /** The same for elements that are reached by the same tags and first classes, such as the posts of a thread. */
  readonly path: number;
  /** The same, counting only the elements that have a class or an id. */
  readonly namedPath: number;
  /** The leaning of its names together with its wrappers'. */
  readonly leaning: number;
  /** The least and the greatest leaning of a name, and the sum over its ancestors, all fading with distance. */
  readonly least: number;
  readonly greatest: number;
  readonly faded: number;
  /** The least mean leaning of any ancestor, however far off. */
  readonly worst: number;

  constructor(bytes: Buffer, part: Part, parent: Region | undefined, leanings: Leanings) {
    const names = namesOf(bytes, part);
    let sum = 0;
    let least = 0;
    let greatest = 0;
    for (const name of names) {
      const leaning = leanings.get(name) ?? 0;
      sum += leaning;
      least = Math.min(least, leaning);
      greatest = Math.max(greatest, leaning);
    }
    const mean = sum / (names.length + 0.5);
    const isWrapped = parent?.part.firstBlock === part.firstBlock && parent.part.endBlock === part.endBlock;
    const fade = isWrapped ? 1 : 0.85;
    this.part = part;
    this.outer = isWrapped ? parent.outer : parent;
    this.level = this.outer ? this.outer.level + 1 : 0;
    const firstClass = part.idEnd > part.idStart ? 0 : (names[0] ?? 0);
    this.path = (Math.imul(parent?.path ?? 0, 31) + part.element.tag.hash + firstClass) & 0x3fffffff;
    this.namedPath = names.length > 0 ? this.path : (parent?.namedPath ?? 0);
    this.leaning = mean + (isWrapped ? parent.leaning : 0);
    this.least = Math.min(least, fade * (parent?.least ?? 0));
    this.greatest = Math.max(greatest, fade * (parent?.greatest ?? 0));
    this.faded = mean + fade * (parent?.faded ?? 0);
    this.worst = Math.min(mean, parent?.worst ?? 0);
  }
}

/** Makes regions on demand, because most elements hold no text that is worth judging. */
export class Regions {
  private readonly bytes: Buffer;
  private readonly leanings: Leanings;
  private readonly made: (Region | undefined)[];

  constructor({ bytes, parts }: Outline, leanings: Leanings) {
    this.bytes = bytes;
    this.leanings = leanings;
    this.made = new Array(parts.length);
  }

  of(part: Part): Region {
    return this.made[part.element.index] ?? this.make(part, this.parentOf(part));
  }

  private parentOf({ parent }: Part): Region | undefined {
    const missing: Part[] = [];
    let known = parent;
    for (; known && !this.made[known.element.index]; known = known.parent) missing.push(known);
    return missing.reduceRight((region, part) => this.make(part, region), known && this.made[known.element.index]);
  }

  private make(part: Part, parent: Region | undefined): Region {
    const region = new Region(this.bytes, part, parent, this.leanings);
    this.made[part.element.index] = region;
    return region;
  }
}
