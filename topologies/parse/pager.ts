import { hash } from 'node:crypto';
import type { PageContent } from '../../corpus/formats/page-content.ts';
import { matcherOf } from '../../corpus/items/applies-to.ts';
import { contentOf, narrowed, PageData, type Scope } from '../../corpus/items/page-data.ts';
import type { Job } from '../../jobs/job.ts';
import type { Page } from '../../schemas/records/page.ts';
import type { FollowRule } from '../../schemas/settings/items.ts';
import { RecentSet } from '../../support/recent-set.ts';
import { childOf, MORE_ENTRIES } from '../../urls/links.ts';
import type { Href } from '../../urls/page-links.ts';
import { type Ruling, verdictOf } from '../../urls/reports.ts';
import { trapOf } from '../../urls/traps.ts';
import { normalizeUrl } from '../../urls/url.ts';
import { headerLinks } from '../../web/http/link-header.ts';
import type { Reading } from './parsed-page.ts';

const REMEMBERED_PAGES = 10_000;

/** Most pages that have the header name no next page in it, and those are spared its parsing. */
export function nextInHeader(header: string | undefined, url: string): string | undefined {
  if (!header || !/next/i.test(header)) return undefined;
  const next = headerLinks(header).find(({ parameters: { rel = '' } }) => /(?:^|\s)next(?:\s|$)/i.test(rel));
  return next && normalizeUrl(next.href, url);
}

/** An element stands for its `href`. In JSON, null and false mean that there is no next page, and a number is no URL. */
function targetOf(scope: Scope, { attribute, param }: FollowRule): string | number | undefined {
  if ('node' in scope) return contentOf(scope, attribute ?? 'href') ?? (param && contentOf(scope, attribute));
  const { data } = scope;
  return typeof data === 'string' || (param && typeof data === 'number') ? data : undefined;
}

/** The rest of the query keeps its spelling, which `URLSearchParams` would change. */
function withParameter(url: string, name: string, value: string | number): string {
  const { search, origin, pathname } = new URL(url);
  const others = search
    .slice(1)
    .split('&')
    .filter((pair) => pair && !new URLSearchParams(pair).has(name));
  return `${origin}${pathname}?${[...others, new URLSearchParams({ [name]: String(value) })].join('&')}`;
}

function urlsBy(rule: FollowRule, data: PageData, url: string, { base, charset }: PageContent): string[] {
  const values = narrowed(
    data.find(rule).map((scope) => targetOf(scope, rule) ?? ''),
    rule.regex,
  );
  return values.flatMap(
    (value) => normalizeUrl(rule.param ? withParameter(url, rule.param, value) : String(value), base, charset) ?? [],
  );
}

/** The outermost lists in some JSON, which is where an API puts a page's entries. */
function listsIn(data: unknown): unknown[][] {
  if (Array.isArray(data)) return [data];
  return typeof data === 'object' && data ? Object.values(data).flatMap(listsIn) : [];
}

/** Finds one job's next pages, in the `Link` header and by its `follow` rules. They are as deep as the page itself. */
export class Pager {
  readonly #job: Job;
  readonly #rules: { rule: FollowRule; matches(url: string): boolean }[];
  readonly #entries = new RecentSet(REMEMBERED_PAGES);

  constructor(job: Job) {
    this.#job = job;
    this.#rules = job.settings.follow.map((rule) => ({ rule, matches: matcherOf(rule) }));
  }

  /** Undefined if the page has no next page to look for. One that is not followed gets a verdict. */
  onPage(
    { link, url, headers }: Page,
    content: PageContent,
    now: number,
  ): (Pick<Reading, 'links' | 'traps'> & { hrefs: Href[] }) | undefined {
    const inHeader = nextInHeader(headers.link, url);
    if (!inHeader && this.#rules.length === 0) return undefined;
    const { maxDepth = Infinity } = this.#job.settings;
    const data = new PageData(content.markup?.toString() ?? content.text);
    const steps = new Map<string, number>();
    const add = (found: string, step: number) => {
      if (step === 0 || !steps.has(found)) steps.set(found, step);
    };
    const json = data.body();
    // On a web page the header is a link like any other, as `<link rel="next">` is.
    if (inHeader) add(inHeader, Number(json === undefined && content.format === 'html'));
    for (const { rule } of this.#rules.filter(({ matches }) => matches(url)))
      for (const found of urlsBy(rule, data, url, content)) add(found, Number(rule.deeper));
    steps.delete(url);
    steps.delete(link.seed);
    if (steps.size === 0) return undefined;

    const hasMore = json !== undefined && this.#hasNewEntries(json, link.round);
    const followed: Pick<Reading, 'links' | 'traps'> = { links: [], traps: [] };
    for (const [next, step] of steps) {
      if (step > 0 && link.depth >= maxDepth) continue;
      const refusal = this.#refusalOf(next, link.seed, json !== undefined);
      const child = childOf(link, { url: next, kind: 'page', anchor: hasMore ? MORE_ENTRIES : '' }, now);
      const reported = { job: link.job, url: next.slice(0, this.#job.settings.limits.urlLength + 1) };
      if (refusal) followed.traps.push(verdictOf(reported, refusal, now));
      else followed.links.push({ ...child, depth: link.depth + step });
    }
    return { ...followed, hrefs: Array.from(steps, ([href, step]) => ({ href, kind: step === 0 ? 'next' : 'page' })) };
  }

  /** Some APIs name a next page for ever, and answer with no entries or with the last ones again. */
  #hasNewEntries(json: unknown, round: string): boolean {
    const lists = listsIn(json);
    if (lists.length === 0) return true;
    return lists.some(({ length }) => length > 0) && this.#entries.add(round, hash('sha1', JSON.stringify(lists)));
  }

  /** A cursor or a long list of filters can look like a trap, so of an API's link only the length counts. */
  #refusalOf(url: string, seed: string, isFromApi: boolean): Ruling | undefined {
    const outOfScope = this.#job.scopeFrom(seed)(url);
    if (outOfScope) return { verdict: 'out-of-scope', detail: outOfScope };
    const maxUrlLength = this.#job.settings.limits.urlLength;
    const detail = isFromApi && url.length <= maxUrlLength ? undefined : trapOf(url, { maxUrlLength });
    return detail ? { verdict: 'trap', detail } : undefined;
  }
}
