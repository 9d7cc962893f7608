import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import type { VerdictName } from '../../schemas/verdicts.ts';
import { compilePattern, matchablePath, matches, type PathPattern } from './path-pattern.ts';
import { productToken } from './product-token.ts';
import { parseRsl } from './rsl.ts';
import { rslInPage } from './rsl-in-page.ts';
import { type Purpose, permits, USAGE_FIELDS } from './usage-preferences.ts';

export { PURPOSES, type Purpose } from './usage-preferences.ts';

export interface TdmRep {
  /** Whether the first entry that matches reserves mining rights, or undefined if none matches. */
  reserves(url: string): boolean | undefined;
}

export interface PageSignals {
  /** As in `HttpResponse`. */
  headers: Record<string, string>;
  metaTags: [name: string, content: string][];
  userAgent: string;
  purpose: Purpose;
  /** The page's URL and its HTML, which may have an RSL licence in it. */
  source?: { url: string; html: Buffer | undefined };
  /** The rule under which robots.txt or a licence file withholds the page. */
  siteOptOut: string | null;
  /** From tdmrep.json. */
  siteReserved: boolean;
}

export interface PageDirectives {
  follow: boolean;
  withheld: { rule: VerdictName; detail: string } | undefined;
}

/** Robots directives that keep a page out, each with its rule and the one purpose it is limited to. */
const WITHHOLDING: { directive: string; rule: VerdictName; only?: Purpose }[] = [
  { directive: 'noindex', rule: 'noindex' },
  { directive: 'none', rule: 'noindex' },
  { directive: 'noai', rule: 'noai', only: 'training' },
  { directive: 'noarchive', rule: 'noarchive', only: 'archive' },
];
/** These take a value after a colon, where any other name before a colon is a crawler's. */
const VALUED_DIRECTIVE = /^(?:max-|unavailable_after|revisit)/;

const reservationOf = (value: unknown): boolean | undefined =>
  value === 1 || value === '1' || value === true ? true : value === 0 || value === '0' ? false : undefined;

function entriesOf(body: Buffer): Record<string, unknown>[] {
  try {
    const parsed: unknown = JSON.parse(legacyHookDecode(body).trim());
    return (Array.isArray(parsed) ? parsed : [parsed]).filter((entry) => typeof entry === 'object' && entry !== null);
  } catch {
    // Many sites answer every path with an HTML page, which reserves nothing.
    return [];
  }
}

/** Reads /.well-known/tdmrep.json. What cannot be read reserves nothing. */
export function parseTdmRep(body: Buffer): TdmRep {
  const rules: { pattern: PathPattern; isReserved: boolean }[] = [];
  for (const { location, 'tdm-reservation': reservation } of entriesOf(body)) {
    const isReserved = reservationOf(reservation);
    if (typeof location !== 'string' || isReserved === undefined) continue;
    rules.push({ pattern: compilePattern(Buffer.from(location).toString('latin1')), isReserved });
  }
  return {
    reserves(url) {
      if (rules.length === 0) return undefined;
      const path = matchablePath(url);
      return rules.find(({ pattern }) => matches(pattern, path))?.isReserved;
    },
  };
}

/** The directives in a value such as `noarchive, otherbot: noindex, nofollow` that are meant for this crawler. */
function directivesIn(value: string, token: string): string[] {
  let isOurs = true;
  return value
    .toLowerCase()
    .split(/[,;]/)
    .flatMap((item) => {
      const [prefix = '', name = ''] = /^\s*([a-z][\w.-]*)\s*:/.exec(item) ?? [];
      if (name && !VALUED_DIRECTIVE.test(name)) isOurs = name === token || name === 'robots';
      const directives = VALUED_DIRECTIVE.test(name) ? item : item.slice(prefix.length);
      // A value is glued to its directive, so that `max-image-preview: none` is not read as `none`.
      return isOurs ? directives.replace(/:\s+/g, ':').split(/\s+/) : [];
    });
}

const metaContents = ({ metaTags }: PageSignals, ...names: string[]) =>
  metaTags.filter(([name]) => names.includes(name.trim().toLowerCase())).map(([, content]) => content);

/** Each directive that applies, with where it was found. */
function robotsDirectives(page: PageSignals): Map<string, string> {
  const token = productToken(page.userAgent);
  const found = new Map<string, string>();
  const add = (source: string, values: string[]) => {
    for (const value of values) for (const directive of directivesIn(value, token)) found.set(directive, source);
  };
  add('the X-Robots-Tag header', page.headers['x-robots-tag']?.split('\n') ?? []);
  add('a robots meta tag', metaContents(page, 'robots', token));
  return found;
}

/** A meta tag overrides the header, which overrides the site's file. */
function tdmReservation(page: PageSignals): PageDirectives['withheld'] {
  const sources: [string, string[]][] = [
    ['a meta tag', metaContents(page, 'tdm-reservation')],
    ['a header', page.headers['tdm-reservation']?.split(/[\n,]/) ?? []],
    ['tdmrep.json', page.siteReserved ? ['1'] : []],
  ];
  for (const [source, values] of sources) {
    const stated = values.map((value) => reservationOf(value.trim()));
    if (stated.includes(true)) return { rule: 'tdm-reservation', detail: `mining rights are reserved in ${source}` };
    if (stated.includes(false)) break;
  }
  return undefined;
}

function rslRefusal({ source, purpose, siteOptOut }: PageSignals): PageDirectives['withheld'] {
  if (siteOptOut === 'rsl') return { rule: 'rsl', detail: `a licence file does not grant ${purpose} for free` };
  const isRefused = source && rslInPage(source.html).inline.some((xml) => parseRsl(xml).refuses(source.url, purpose));
  return isRefused ? { rule: 'rsl', detail: `the licence in the page does not grant ${purpose} for free` } : undefined;
}

function withheldBy(page: PageSignals, directives: Map<string, string>): PageDirectives['withheld'] {
  const { headers, purpose, siteOptOut } = page;
  for (const { directive, rule, only = purpose } of WITHHOLDING) {
    const source = directives.get(directive);
    if (source && only === purpose) return { rule, detail: `${directive} in ${source}` };
  }
  const field = USAGE_FIELDS.find((name) => permits(name, headers[name] ?? '', purpose) === false);
  if (field) return { rule: field, detail: `the ${field} header opts out of ${purpose}` };
  const siteField = USAGE_FIELDS.find((name) => name === siteOptOut);
  if (siteField) return { rule: siteField, detail: `${siteField} in robots.txt opts out of ${purpose}` };
  return rslRefusal(page) ?? (purpose === 'training' ? tdmReservation(page) : undefined);
}

/** Whether a page's links may be followed, and whether its text must stay out of the corpus. */
export function pageDirectives(page: PageSignals, { despiteNoindex = false } = {}): PageDirectives {
  const directives = robotsDirectives(page);
  if (despiteNoindex) directives.delete('noindex');
  return { follow: !directives.has('nofollow') && !directives.has('none'), withheld: withheldBy(page, directives) };
}
