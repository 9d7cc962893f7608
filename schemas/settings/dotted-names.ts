/** The manual names a setting with its sections, as in `quality.minWords`, so a settings file may write it that way too. */
import { isMapping, overlay } from './kinds.ts';

/** A host's name has dots of its own. */
const OF_HOST = /^(hosts)\.(.+?)(?:\.(max[-_]?rate|max[-_]?connections|timeout|headers|paused))?$/i;

const pathOf = (name: string): string[] => OF_HOST.exec(name)?.slice(1).filter(Boolean) ?? name.split('.');

function nested(given: unknown): unknown {
  if (!isMapping(given)) return given;
  const layerOf = (name: string, value: unknown) => pathOf(name).reduceRight((inner, key) => ({ [key]: inner }), value);
  return overlay(...Object.entries(given).map(([name, value]) => layerOf(name, value)));
}

/** Nests the dotted names at the top of a file, and in each of its jobs. */
export function nestDottedNames(file: unknown): unknown {
  const top = nested(file);
  if (!isMapping(top) || !isMapping(top.jobs)) return top;
  return { ...top, jobs: Object.fromEntries(Object.entries(top.jobs).map(([name, job]) => [name, nested(job)])) };
}
