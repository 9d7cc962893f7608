import { createReadStream, statSync } from 'node:fs';
import { UsageError } from '../support/errors.ts';
import { hostOf } from '../support/hosts.ts';
import { unreadableFile } from '../support/text-file.ts';
import { hasKnownSuffix, parseSeed, readAddress, type SeedInput } from './parse-seed.ts';
import { readSeedFile } from './seed-file.ts';
import { collect, type SeedFile } from './seed-format.ts';

export interface SeedProblem {
  source: string;
  line: number;
  /** What stood there: shortened, with credentials masked, and safe to print. */
  text: string;
  cause: string;
}

export interface ReadSeedsOptions {
  /** The name of the column or JSON field that holds the URLs, or the column's number from 1. */
  urlColumn?: string;
  /** What `-` reads; standard input by default. */
  stdin?: AsyncIterable<Uint8Array | string>;
  onProblem(problem: SeedProblem): void;
}

const MAX_SHOWN_CHARACTERS = 200;
const FILE_ENDING = /\.(?:txt|text|csv|tsv|tab|jsonl?|ndjson|xls[xmb]?|ods|gz|zip|list|lst|urls|seeds|md|sh|py)$/i;

/**
 * Streams the seeds of `sources` in batches. A source is a URL, a bare domain, a file or `-`.
 * A bad line goes to `onProblem` and the rest go on. A file that is missing or ambiguous throws a `UsageError`.
 */
export async function* readSeeds(sources: string[], options: ReadSeedsOptions): AsyncIterable<SeedInput[]> {
  // All sources are checked first, so that a misspelt file name fails before any seed is published.
  const files = new Set(sources.filter((source) => source === '-' || isFile(source)));

  // URLs that stand side by side make one batch, so that a command sees them together.
  const typed: SeedInput[] = [];
  for (const source of sources) {
    const name = source === '-' ? 'standard input' : files.has(source) ? source : showable(source);
    const file: SeedFile = {
      name,
      urlColumn: options.urlColumn,
      report: (line, text, cause) => options.onProblem({ source: name, line, text: showable(text), cause }),
    };
    if (files.has(source)) {
      if (typed.length > 0) yield typed.splice(0);
      const bytes = source === '-' ? (options.stdin ?? process.stdin) : createReadStream(source);
      for await (const batch of readSeedFile(bytes, file)) if (batch.length > 0) yield batch;
    } else {
      typed.push(...collect(file, [{ line: 1, text: source }], ({ text }) => parseSeed(text)));
    }
  }
  if (typed.length > 0) yield typed;
}

function isFile(source: string): boolean {
  if (/^[a-z][a-z\d+.-]+:\/|^\{/i.test(source.trim())) return false;
  try {
    // A folder named `example.com`, as `wget -r` leaves behind, does not hide the domain.
    if (!statSync(source).isDirectory()) return true;
  } catch (error) {
    if (!looksLikeFileName(source)) return false;
    throw unreadableFile(showable(source), error);
  }
  if (looksLikeFileName(source)) throw new UsageError(`Cannot read ${source}: it is a folder`);
  return false;
}

function looksLikeFileName(source: string): boolean {
  const address = readAddress(source);
  if (typeof address === 'string') return /^[a-z]:\\|^[^:@]+$/i.test(source);
  const host = hostOf(address.url);
  if (!address.bare || !/\.[a-z][a-z\d-]*$/.test(host) || /:\d/.test(source)) return false;
  // Some file endings are top-level domains too. `example.md/` and `https://example.md` name the site.
  return !hasKnownSuffix(host) || (FILE_ENDING.test(source) && !source.includes('/'));
}

function showable(text: string): string {
  const masked = text
    .slice(0, MAX_SHOWN_CHARACTERS * 10)
    .replace(/(:\\?\/\\?\/)[^\s/]*@|(?<![^\s,;"'/])[^\s,;"'/:@]+:(?!\\?\/)\S*@|(?<=:\/\/)[^\s/:]+:\S*@/g, '$1***@')
    .replace(/((?:password|passwd|pwd|secret|token|key|auth|signature)(?:=|"\s*:\s*"))[^&\s"]+/gi, '$1***')
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, ' ')
    .trim();
  return masked.length > MAX_SHOWN_CHARACTERS ? `${masked.slice(0, MAX_SHOWN_CHARACTERS).toWellFormed()}…` : masked;
}
