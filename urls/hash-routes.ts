/**
 * A single-page site may name its pages in the fragment, as in `/#/guide` or `/#!guide`. Such a route is kept as part
 * of the URL where pages are rendered. Any other fragment names a place within a page, and is dropped.
 */
import { normalizeUrl } from './url.ts';

/** Some routers write `#guide/start`. Only a page that has been in the browser shows that this is no place within it. */
const ANY_ROUTE = /^#(?:!|[^#]*\/)[^#]*/;
const CLEAR_ROUTE = /^#[!/][^#]*/;
const HOME = /^#!?\/?$/;

/** The route in an href, escaped as browsers do it, or '' if it has none. */
function routeIn(href: string, form: RegExp): string {
  const fragmentAt = href.indexOf('#');
  if (fragmentAt < 0) return '';
  // A text fragment, which starts with `:~:`, quotes the page.
  const [fragment = ''] = new URL(href.slice(fragmentAt), 'http://host/').hash.split(':~:');
  const route = form.exec(fragment)?.[0] ?? '';
  return HOME.test(route) ? '' : route;
}

const normalizing =
  (form: RegExp) =>
  (href: string, base?: string, charset?: string): string | undefined => {
    const url = normalizeUrl(href, base, charset);
    return url && url + routeIn(href, form);
  };

/** As `normalizeUrl`, for the links of a rendered page. */
export const normalizeWithRoute = normalizing(ANY_ROUTE);

/** As `normalizeUrl`, for a URL from a user, a listing or a server. */
export const normalizeWithClearRoute = normalizing(CLEAR_ROUTE);

/** Where a redirect leads. One that has no fragment inherits that of its URL (RFC 9110, 10.2.2). */
export function redirectTarget(location: string, url: string): string | undefined {
  const target = normalizeWithClearRoute(location, url);
  return target && !location.includes('#') ? target + routeIn(url, ANY_ROUTE) : target;
}

export const hasRoute = (normalized: string): boolean => normalized.includes('#');

export const withoutRoute = (normalized: string): string =>
  hasRoute(normalized) ? normalized.slice(0, normalized.indexOf('#')) : normalized;
