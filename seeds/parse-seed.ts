import { parse as parseHost } from 'tldts';
import { WeirError } from '../support/errors.ts';
import { hostOf } from '../support/hosts.ts';
import { normalizeWithClearRoute } from '../urls/hash-routes.ts';

export interface SeedInput {
  /** Normalised, with its hash route if it has one. */
  url: string;
  /** No scheme was given: https is tried first, then http. */
  bare: boolean;
  job?: string;
  priority?: number;
  refetch?: boolean;
  /** Values that were not strings are kept as JSON text. */
  metadata: Record<string, string>;
}

export type SeedAddress = Pick<SeedInput, 'url' | 'bare'>;

const HTTP_SCHEME = /^https?:/i;
const OTHER_SCHEME = /^([a-z][a-z\d+-]*):(?!\d+(?:[/?#]|$))/i;
const MISTYPED_SCHEME = /^(?:https?:\/*)?(?:https?;?\/\/)|^https?:\/*https?:/i;
const WRAPPED = /^(?:"(.*)"|'(.*)'|<(.*)>|“(.*)”)$/;
const INVISIBLE = /[\u200b\u200e\u200f\u2060\ufeff]/g;
const JSON_SLIP = /"[^"\\]*(?:\\.[^"\\]*)*"?|,(?=\s*[}\]])|NaN/g;
const WRITTEN_HOST = /^(?:localhost|\d+\.\d+\.\d+\.\d+|\[.*\])(?:[:/?#]|$)|^[a-z][\w-]*:\d+(?:[/?#]|$)/i;

/** The job that `value` names, if it is a valid name once padding and full-width letters are undone. */
export function jobOf(value: unknown): string | undefined {
  const name = typeof value === 'string' ? value.normalize('NFKC').trim() : '';
  return /^[A-Za-z0-9][\w.-]{0,63}$/.test(name) ? name : undefined;
}

/** A finite number, or text that spells one. A comma is a decimal one only where it cannot separate thousands. */
export function priorityOf(value: unknown): number | undefined {
  if (typeof value !== 'string') return typeof value === 'number' && Number.isFinite(value) ? value : undefined;
  const text = value
    .normalize('NFKC')
    .trim()
    .replace('−', '-')
    .replace(/,(?=\d{1,2}$)/, '.');
  return /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i.test(text) ? priorityOf(Number(text)) : undefined;
}

/** Reads one URL, bare domain or JSON object. Throws a `WeirError` that names the cause. */
export function parseSeed(text: string): SeedInput {
  const trimmed = text.trim();
  if (trimmed.startsWith('{')) return checkSeed(parseJson(trimmed));
  const { url, bare } = requireAddress(trimmed);
  return { url, bare, metadata: {} };
}

/** Checks a parsed seed: an object with `url`, or a string. Fields that Weir does not know join the metadata. */
export function checkSeed(value: unknown): SeedInput {
  if (typeof value === 'string') return { ...requireAddress(value), metadata: {} };
  if (!isRecord(value)) throw new WeirError('a seed must be a URL or an object with a "url" field');
  const { url, job, priority, metadata, refetch, ...others } = value;
  // Any other value is the user's own field, and stays among the metadata.
  if (!isAbsent(refetch) && typeof refetch !== 'boolean') others.refetch = refetch;
  if (isAbsent(url)) throw new WeirError('the seed has no "url" field');
  if (typeof url !== 'string') throw new WeirError('"url" must be a string');
  if (!isAbsent(metadata) && !isRecord(metadata)) throw new WeirError('"metadata" must be an object');

  const address = requireAddress(url);
  const seed: SeedInput = {
    url: address.url,
    bare: address.bare,
    metadata: asText({ ...others, ...(metadata || {}) }),
  };
  if (refetch === true) seed.refetch = true;
  if (!isAbsent(job)) {
    seed.job = jobOf(job);
    if (seed.job === undefined)
      throw new WeirError(
        '"job" must be 1 to 64 letters, digits, dots, dashes or underscores, starting with a letter or digit',
      );
  }
  if (!isAbsent(priority)) {
    seed.priority = priorityOf(priority);
    if (seed.priority === undefined) throw new WeirError('"priority" must be a number');
  }
  return seed;
}

/** As much of a seed's metadata as can be read, though the seed itself may be of no use. */
export function metadataOf(seed: object): Record<string, string> {
  try {
    return checkSeed({ ...seed, url: 'example.org', job: null, priority: null }).metadata;
  } catch {
    return {};
  }
}

/** The address that `text` spells, or the reason why it is none. It does not throw, so that guessing is cheap. */
export function readAddress(text: string): SeedAddress | string {
  const written = unwrap(text.replace(INVISIBLE, '').trim());
  if (written === '') return 'the URL is empty';
  if (/\p{Cc}|\ufffd/u.test(written)) return 'the URL holds control characters or damaged text';
  if (MISTYPED_SCHEME.test(written)) return 'the URL\'s "http://" or "https://" is mistyped';
  if (/\shttps?:\/\//i.test(written)) return 'there is more than one URL, or text before the URL';
  if (HTTP_SCHEME.test(written)) {
    const url = normalizeWithClearRoute(written);
    return url && hasPlausibleHost(url) ? { url, bare: false } : 'the URL has no valid host or port';
  }
  const scheme = OTHER_SCHEME.exec(written)?.[1];
  if (scheme && !/\s/.test(written)) return 'only http and https URLs can be crawled';

  const location = written.replace(/^\/\//, '');
  const isNoHost = /^[/.\\]|^[^/]*@|\s/.test(location);
  const url = isNoHost ? undefined : normalizeWithClearRoute(`https://${location}`);
  if (!url || !hasPlausibleHost(url) || !(WRITTEN_HOST.test(location) || isDomain(hostOf(url)))) {
    return 'not a URL or a domain name';
  }
  // A bare address is tried over https first, which is pointless on port 80 and would leave `:80` in every URL.
  if (/^[^/]*:80(?:[/?#]|$)/.test(location)) return readAddress(`http://${location}`);
  return { url, bare: true };
}

/** Whether the host ends in a public suffix, or in one that is reserved for tests and private networks. */
export const hasKnownSuffix = (hostname: string): boolean =>
  /\.(?:test|example|localhost|local|internal|lan)$/.test(hostname) ||
  parseHost(hostname, { extractHostname: false }).isIcann === true;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Also takes the trailing commas that people type, and the `NaN` that Python writes for an empty cell. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const mended = text.replace(JSON_SLIP, (found) => (found.startsWith('"') ? found : found === 'NaN' ? 'null' : ''));
    try {
      return JSON.parse(mended);
    } catch {
      // The parser's own message quotes the input, which may hold a password.
      throw new WeirError('not valid JSON');
    }
  }
}

function requireAddress(text: string): SeedAddress {
  const address = readAddress(text);
  if (typeof address === 'string') throw new WeirError(address);
  return address;
}

const unwrap = (text: string): string => (WRAPPED.test(text) ? text.slice(1, -1).trim() : text);

/** The URL standard allows commas, quotes and the like in a host, but in a seed they are always typing mistakes. */
const hasPlausibleHost = (url: string): boolean => /^(?:\[.*\]|[\w-][\w.-]*)$/.test(hostOf(url));

const isDomain = (hostname: string): boolean => /[\w-]\.[a-z][a-z\d-]+$/.test(hostname) && !hostname.includes('..');

const isAbsent = (value: unknown): value is undefined | null | '' =>
  value === undefined || value === null || value === '';

function asText(fields: Record<string, unknown>): Record<string, string> {
  try {
    const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
    return Object.fromEntries(
      entries.map(([name, value]) => [
        name.toWellFormed(),
        typeof value === 'string' ? value.toWellFormed() : JSON.stringify(value),
      ]),
    );
  } catch {
    throw new WeirError('"metadata" cannot be written as JSON');
  }
}
