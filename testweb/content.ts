import { type Markup, writeChrome } from './chrome.ts';
import { writeProse, writeTitle } from './prose.ts';
import { seededRandom } from './random.ts';
import type { SiteSpec } from './site-spec.ts';

export interface Resource {
  type: string;
  /** Changes whenever the markup does. */
  version: number;
  markup(): Markup;
}

/** All that one site says. Nothing is stored: each page is written from the seed when it is asked for. */
export interface Content {
  paths: string[];
  markerOf(page: number): string;
  priceOf(page: number): string;
  revise(page: number): void;
  at(path: string, origin: string): Resource | undefined;
}

const LINKS_TO_LATER_PAGES = 8;
const PAGES_A_LISTING = 10;
const PAGES_IN_FEED = 20;
const MENU_PATHS = 40;
const FIRST_DAY_MS = Date.UTC(2020, 0, 1);

const range = (from: number, to: number): number[] =>
  Array.from({ length: Math.max(0, to - from) }, (_, step) => from + step);
const dateOf = (page: number): Date => new Date(FIRST_DAY_MS + (page % 2000) * 86_400_000);
const linkList = (links: string[]): string => `<ul>${links.map((link) => `<li>${link}</li>`).join('')}</ul>`;

export function createContent(spec: SiteSpec, seed: number, site: number): Content {
  const { pages = 10, language = 'en', layout = 'linked', duplicateEvery = 0 } = spec;
  const revisions = new Map<number, number>();
  const revisionOf = (page: number) => revisions.get(page) ?? 0;
  const originalOf = (page: number) => (duplicateEvery > 1 && (page + 1) % duplicateEvery === 0 ? page - 1 : page);
  const randomFor = (page: number) => seededRandom(seed, site, originalOf(page), revisionOf(page));
  const markerOf = (page: number) => `ws${site}p${originalOf(page)}x`;
  const priceOf = (page: number) => ((500 + randomFor(page)(20_000)) / 100).toFixed(2);
  const titleOf = (page: number) => writeTitle(language, randomFor(page));

  const paths = range(0, pages).map((page) =>
    layout === 'linked' && page === 0 ? '/' : `/${layout === 'shop' ? 'products' : 'articles'}/${page}`,
  );
  const listings =
    layout === 'linked'
      ? []
      : range(0, Math.max(1, Math.ceil(pages / PAGES_A_LISTING))).map((index) =>
          index === 0 ? '/' : `/page/${index + 1}`,
        );
  const thin =
    layout === 'listings' ? range(0, pages).map((index) => `/${index % 2 ? 'calendar' : 'tags'}/${index}`) : [];
  const menuPaths = ['/', ...(layout === 'linked' ? paths : thin).slice(0, MENU_PATHS)];
  const [top, bottom] = writeChrome(spec.weight === 'full', language, menuPaths, seededRandom(seed, site));

  const pageLink = (page: number) => `<a href="${paths[page]}">${titleOf(page)}</a>`;
  const thinLinks = (from: number) =>
    linkList(thin.slice(from, from + LINKS_TO_LATER_PAGES).map((path) => `<a href="${path}">${path.slice(1)}</a>`));
  const feedLink = spec.feed ? '<link rel="alternate" type="application/rss+xml" href="/feed.xml">' : '';
  const html = (title: string, body: string, head = ''): Markup => [
    `<!doctype html><html lang="${language}"><head><meta charset="utf-8"><title>${title}</title>${feedLink}${head}`,
    top,
    body,
    bottom,
  ];

  function articleAt(page: number): Markup {
    const { title, paragraphs } = writeProse(language, randomFor(page), markerOf(page));
    const article = `<main><article><h1>${title}</h1>${paragraphs.map((text) => `<p>${text}</p>`).join('\n')}</article></main>`;
    if (layout === 'shop') {
      const offers = {
        '@type': 'Offer',
        price: priceOf(page),
        priceCurrency: 'EUR',
        availability: 'https://schema.org/InStock',
      };
      const product = {
        '@context': 'https://schema.org',
        '@type': 'Product',
        name: title,
        sku: markerOf(page),
        offers,
      };
      return html(title, article, `<script type="application/ld+json">${JSON.stringify(product)}</script>`);
    }
    // The pages form a tree, so that all are reached within a few steps of the home page.
    const firstChild = page * LINKS_TO_LATER_PAGES + 1;
    const related = layout === 'linked' ? range(firstChild, Math.min(pages, firstChild + LINKS_TO_LATER_PAGES)) : [];
    const published = `<meta property="article:published_time" content="${dateOf(page).toISOString()}">`;
    return html(title, `${article}<nav class="related">${linkList(related.map(pageLink))}</nav>`, published);
  }

  function listingAt(index: number): Markup {
    const listed = range(index * PAGES_A_LISTING, Math.min(pages, (index + 1) * PAGES_A_LISTING));
    const next = listings[index + 1] ? `<a rel="next" href="${listings[index + 1]}">Next</a>` : '';
    return html(`Page ${index + 1}`, `<nav>${thinLinks(0)}</nav><main>${linkList(listed.map(pageLink))}${next}</main>`);
  }

  const thinAt = (index: number): Markup =>
    html(`Archive ${index}`, `<main><p>Nothing here.</p>${thinLinks((index + 1) * LINKS_TO_LATER_PAGES)}</main>`);

  function sitemapAt(origin: string): Markup {
    const entries = paths.map(
      (path, page) => `<url><loc>${origin}${path}</loc><lastmod>${dateOf(page).toISOString()}</lastmod></url>`,
    );
    return [
      `<?xml version="1.0" encoding="UTF-8"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">${entries.join('\n')}</urlset>`,
    ];
  }

  function feedAt(origin: string): Markup {
    const items = range(Math.max(0, pages - PAGES_IN_FEED), pages).map(
      (page) =>
        `<item><title>${titleOf(page)}</title><link>${origin}${paths[page]}</link><pubDate>${dateOf(page).toUTCString()}</pubDate></item>`,
    );
    const channel = `<title>Latest</title><link>${origin}/</link><description>The latest pages</description>`;
    return [
      `<?xml version="1.0" encoding="UTF-8"?><rss version="2.0"><channel>${channel}${items.reverse().join('\n')}</channel></rss>`,
    ];
  }

  let siteVersion = 0;
  function at(path: string, origin: string): Resource | undefined {
    const resource = (markup: () => Markup, type = 'text/html', version = siteVersion) => ({ type, version, markup });
    const number = Number(path.slice(path.lastIndexOf('/') + 1));
    const listing = Math.max(0, number - 1);
    if (paths[number] === path) return resource(() => articleAt(number), 'text/html', revisionOf(number));
    if (listings[listing] === path) return resource(() => listingAt(listing));
    if (thin[number] === path) return resource(() => thinAt(number));
    if (path === '/sitemap.xml' && spec.sitemap) return resource(() => sitemapAt(origin), 'application/xml');
    if (path === '/feed.xml' && spec.feed) return resource(() => feedAt(origin), 'application/rss+xml');
    if (path !== '/robots.txt') return undefined;
    const sitemapLine = spec.sitemap ? `\nSitemap: ${origin}/sitemap.xml\n` : '';
    return resource(() => [(spec.robots ?? 'User-agent: *\nAllow: /\n') + sitemapLine], 'text/plain');
  }

  function revise(page: number): void {
    revisions.set(page, revisionOf(page) + 1);
    siteVersion++;
  }

  return { paths, markerOf, priceOf, revise, at };
}
