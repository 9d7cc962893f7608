import type { Link } from '../../schemas/records/link.ts';
import { originOf } from '../../support/hosts.ts';
import { pathAndQueryOf } from '../../urls/url.ts';

const NAMED_FOLDERS = 2;
const MAX_NAME_LENGTH = 24;
const MAX_PARTS = 4;
const WORD = /\p{L}{2,}/gu;
const EXTENSION = /\.[a-z]{2,5}$/i;

const folded = (text: string): string =>
  /[%\d]/.test(text) ? text.replace(/%[\dA-F]{2}/g, 'x').replace(/\d+/g, '#') : text;

const shapeOf = (segment: string): string => (/^[\d._-]+$/.test(segment) ? '#' : segment && '*');

function nameOf(segment: string): string {
  const name = folded(segment);
  return name.length > MAX_NAME_LENGTH ? '*' : name;
}

/** What a URL has in common with others from the same template: `/news/2024/a-story.html` is `/news/#/*.html`. */
export function patternOf(url: string): string {
  const [path, query] = pathAndQueryOf(url);
  const folders = path.split('/');
  const file = folders.pop() ?? '';
  const extension = EXTENSION.exec(file)?.[0] ?? '';
  const folder = folders.map((name, depth) => (depth <= NAMED_FOLDERS ? nameOf(name) : shapeOf(name))).join('/');
  if (query === '') return `${folder}/${shapeOf(file.slice(0, file.length - extension.length))}${extension}`;
  // Filters come in every combination, and all of those are one pattern.
  return `${folder}/${nameOf(file)}?${query.includes('&') ? '*' : nameOf(query.split('=', 1)[0] ?? '')}`;
}

function hashOf(seed: number, text: string): number {
  let hash = Math.imul(seed + 1, 0x9e3779b1);
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(WORD)?.slice(0, MAX_PARTS) ?? [];

const magnitudeOf = (count: number): string => String(32 - Math.clz32(count));

// The links of a page come together, so remembering the last parent saves a pattern for each.
let lastParent = { url: '', pattern: '' };

export function parentPatternOf({ parent }: Link): string {
  const url = parent ?? '';
  if (url !== lastParent.url) lastParent = { url, pattern: url && patternOf(url) };
  return lastParent.pattern;
}

/**
 * Hashes of all that is known of a link before its fetch. Each fact counts once for its site and once for the whole
 * job, since a shape that is rich on one site may be empty on the next. The first is the site's own URL pattern.
 */
export function featuresOf(link: Link): number[] {
  const { url, anchor, depth } = link;
  const [path, query] = pathAndQueryOf(url);
  const folders = path.slice(1, path.endsWith('/') ? -1 : undefined).split('/');
  const file = folders.pop() ?? '';
  const [pattern, parent] = [patternOf(url), parentPatternOf(link)];
  const job = hashOf(0, link.job);
  const site = hashOf(job, originOf(url));

  const features: number[] = [];
  const add = (kind: number, fact: string) => features.push(hashOf(site + kind, fact), hashOf(job + kind, fact));
  add(0, pattern);
  add(1, '');
  add(2, parent);
  add(3, `${parent} ${pattern}`);
  add(4, magnitudeOf(depth));
  add(5, magnitudeOf(anchor.length));
  add(6, magnitudeOf(file.length));
  for (const folder of folders.slice(0, MAX_PARTS)) add(7, nameOf(folder));
  for (const word of wordsOf(file)) add(8, word);
  for (const word of wordsOf(anchor)) add(9, word);
  for (const parameter of query ? query.split('&', MAX_PARTS) : []) {
    add(10, parameter.split('=', 1)[0] ?? '');
    add(11, nameOf(parameter));
  }
  return features;
}
