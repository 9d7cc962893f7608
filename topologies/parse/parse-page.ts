import type { Judge } from '../../corpus/filters/judge.ts';
import { withHeaderLinks } from '../../corpus/formats/header-links.ts';
import { UnreadablePage } from '../../corpus/formats/page-content.ts';
import { readPage } from '../../corpus/formats/read-page.ts';
import type { ItemReader } from '../../corpus/items/read-items.ts';
import { unpackBody } from '../../corpus/page-body.ts';
import { type Scorers, withMinimums } from '../../corpus/scores/scorers.ts';
import { wasInBrowser } from '../../fetch/rendering/rendered-response.ts';
import type { Page } from '../../schemas/records/page.ts';
import { hasAccounts } from '../../schemas/settings/accounts.ts';
import { messageOf } from '../../support/errors.ts';
import { nextTurn } from '../../support/turns.ts';
import { withoutSignOutLinks } from '../../urls/account-links.ts';
import { normalizeWithClearRoute } from '../../urls/hash-routes.ts';
import { atItsFinalUrl } from '../../urls/links.ts';
import { pageLinksOf } from '../../urls/page-links.ts';
import { readListing, sniffListing } from '../../web/listings/sitemaps.ts';
import { itemsOf } from './items.ts';
import type { LinkFinder } from './link-finder.ts';
import { withNextVisit } from './next-visit.ts';
import { outcomeOf, verdictOnPage } from './outcome.ts';
import type { Pager } from './pager.ts';
import { failedReading, type Reading } from './parsed-page.ts';

/** What a thread keeps for each job. */
export interface JobTools {
  finder: LinkFinder;
  pager: Pager;
  judge: Judge;
  itemReader: ItemReader;
  scorers: Scorers;
}

/** It never throws: a page that cannot be read gives a failure. */
export async function parsePage(fetched: Page, tools: JobTools, now: number): Promise<Reading> {
  try {
    const page = atItsFinalUrl(fetched);
    const body = unpackBody(page.body);
    const isListing = sniffListing(body, page.headers['content-type'] ?? '', page.link.kind !== 'page');
    return await (isListing ? parseListing : parseContent)(page, body, tools, now);
  } catch (error) {
    return failedReading({
      reason: error instanceof UnreadablePage ? error.reason : 'parse-error',
      detail: messageOf(error),
    });
  }
}

async function parseListing(page: Page, body: Buffer, { finder }: JobTools, now: number): Promise<Reading> {
  const { sitemapSize, sitemapEntries } = finder.job.settings.limits;
  const { kind, entries, truncated } = await readListing(body, page.url, {
    maxBytes: sitemapSize,
    maxEntries: sitemapEntries,
  });
  const found = entries.flatMap(({ url: href, kind, modifiedAt, title }) => {
    const url = finder.job.urlOf(normalizeWithClearRoute(href) ?? '');
    return url ? [{ url, kind, modifiedAt, anchor: title }] : [];
  });
  const detail = truncated ? 'cut off at limits.sitemapSize or limits.sitemapEntries' : '';
  const verdict = verdictOnPage(page, { verdict: kind, value: entries.length, detail }, now);
  const { links, traps, outOfScope } = finder.listed(page.link, found, now);
  const { job, url } = page.link;
  const { maxAge = Infinity } = finder.job.settings;
  const hrefs = found.flatMap((entry) =>
    now - (entry.modifiedAt ?? now) > maxAge ? [] : { kind: entry.kind, href: entry.url },
  );
  const pageLinks = pageLinksOf({
    job,
    url,
    base: url,
    charset: 'utf-8',
    fetched_at: page.fetched_at,
    hrefs,
    outOfScope,
  });
  const reading = { verdict, isWithheld: false, items: [], links, traps, pageLinks };
  return withNextVisit(page, reading, () => found.map(({ url, modifiedAt }) => `${url} ${modifiedAt}`), finder.job);
}

async function parseContent(
  page: Page,
  body: Buffer,
  { finder, pager, judge, itemReader, scorers }: JobTools,
  now: number,
): Promise<Reading> {
  const { link, url, headers } = page;
  const { settings } = finder.job;
  const source = { url, contentType: headers['content-type'] ?? '', body };
  const read = await readPage(source, { maxNesting: settings.limits.nesting, maxLinks: settings.limits.links });
  if (hasAccounts(settings)) read.links = withoutSignOutLinks(read.links);
  const content = withHeaderLinks(read, headers, url);
  const signals = { headers, siteOptOut: page.site_opt_out, siteReserved: page.site_reserved };
  const judgement = judge.judge(url, content, signals);
  const { isWithheld } = judgement;
  const found = judgement.givesItems ? itemReader.read(source, content) : [];
  const { text } = judgement.content;
  await nextTurn();
  const [scores = {}] = isWithheld || text === '' ? [] : await scorers.score([{ text, tokens: judgement.tokens }]);
  const dropped = withMinimums(judgement.dropped, scores, settings.scores);
  const { draft, verdict } = outcomeOf(page, { ...judgement, dropped, scores }, found, settings, now);
  const items = itemsOf(page, found);
  await nextTurn();
  const paged = judgement.follow ? pager.onPage(page, content, now) : undefined;
  const hasRoutes = settings.render !== 'never' && wasInBrowser(headers);
  // Links come last: the finder gives each only once, so nothing may fail after it.
  const {
    links = [],
    traps = [],
    outOfScope = [],
  } = judgement.follow ? finder.onPage(link, content, now, hasRoutes) : {};
  const hrefs = judgement.follow ? [...(paged?.hrefs ?? []), ...content.links] : [];
  const { base, charset } = content;
  const pageLinks = pageLinksOf({ job: link.job, url, base, charset, fetched_at: page.fetched_at, hrefs, outOfScope });
  const reading = { draft, verdict, isWithheld, items, links, traps, pageLinks };
  if (paged) Object.assign(reading, { links: [...paged.links, ...links], traps: [...paged.traps, ...traps] });
  return withNextVisit(page, reading, () => content.links.map(({ href }) => href), finder.job);
}
