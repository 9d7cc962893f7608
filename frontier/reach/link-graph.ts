import type { Link } from '../../schemas/records/link.ts';
import type { Href } from '../../urls/page-links.ts';
import { urlIdentity } from '../../urls/url.ts';

export type EdgeKind = Href['kind'] | 'redirect';

export interface KnownUrl {
  url: string;
  links: Partial<Record<EdgeKind, KnownUrl[]>>;
  verdict?: { name: string; hasText: boolean; at: number };
  /** When it was last read, if its links were stored then. */
  readAt?: number;
  /** When it was last queued. */
  foundAt?: number;
  /** It is in a queue, and the job's settings let it be fetched. */
  isQueued?: boolean;
}

export type StoredSeed = Pick<Link, 'url' | 'hops' | 'priority' | 'metadata'>;

export interface Site {
  /** Those that its robots.txt names. */
  sitemaps: KnownUrl[];
  /** Those that a crawl of the whole site looks for, less those that it is known to lack. */
  guesses: KnownUrl[];
}

/** A job's URLs and the links between them. */
export class LinkGraph {
  readonly urls = new Map<string, KnownUrl>();
  /** The seeds, and the targets of their redirects, which have `hops`. */
  readonly seeds: StoredSeed[] = [];
  /** By origin. */
  readonly sites = new Map<string, Site>();

  get(url: string): KnownUrl {
    const key = urlIdentity(url);
    const known = this.urls.get(key) ?? { url, links: {} };
    this.urls.set(key, known);
    return known;
  }

  link(from: KnownUrl, kind: EdgeKind, url: string): void {
    from.links[kind] ??= [];
    from.links[kind].push(this.get(url));
  }
}
