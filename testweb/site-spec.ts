import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Language } from './phrases.ts';

export type Route = (request: IncomingMessage, response: ServerResponse) => void;

export interface SiteSpec {
  /** How many articles or products there are. Default 10. */
  pages?: number;
  /** Default `en`. */
  language?: Language;
  /**
   * - `linked` (default): every page is an article, the home page too, and links to a few others.
   * - `listings`: articles are reached only through paginated listings, beside as many thin tag and calendar pages.
   * - `shop`: paginated listings of products, each with its price in JSON-LD.
   */
  layout?: 'linked' | 'listings' | 'shop';
  /** `full` wraps each page in about 60 KB of menus, scripts and footer, as real sites do. Default `light`. */
  weight?: 'light' | 'full';
  /** Compresses pages for clients that accept gzip. */
  gzip?: boolean;
  /** Serves https. Set `address` too, for the certificate to name it. */
  tls?: { key: string | Buffer; cert: string | Buffer };
  /** A loopback address to listen on. By default each site gets one of its own. */
  address?: string;
  /** The wait before each answer. */
  delayMs?: number;
  /** Requests a second that are answered. The others get 429 with Retry-After. */
  capacity?: number;
  /** Every Nth page has the text of the page before it, marker included. */
  duplicateEvery?: number;
  /** The text of robots.txt. By default it allows everything. */
  robots?: string;
  /** Serves `/sitemap.xml` and names it in robots.txt. */
  sitemap?: boolean;
  /** Serves the latest pages at `/feed.xml` and links to it from every page. */
  feed?: boolean;
  /** Answers by path, with or without the query, that come before the site's own. `*` takes all the rest, robots.txt too. */
  routes?: Record<string, Route>;
}
