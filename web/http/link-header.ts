export interface HeaderLink {
  /** As written, so it may be relative. */
  href: string;
  /** Such as `rel` and `type`, by their names in lower case. */
  parameters: Record<string, string>;
}

const LINK = /<([^<>]*)>([^<]*)/g;
const PARAMETER = /;\s{0,9}([\w-]{1,30})\s{0,9}=\s{0,9}(?:"([^"]*)"|([^\s;,]*))/g;

/** Reads a `Link` header (RFC 8288). */
export function headerLinks(header?: string): HeaderLink[] {
  if (!header) return [];
  return Array.from(header.matchAll(LINK), ([, href = '', rest = '']) => ({
    href,
    parameters: Object.fromEntries(
      Array.from(rest.matchAll(PARAMETER), ([, name = '', quoted, bare = '']) => [name.toLowerCase(), quoted ?? bare]),
    ),
  }));
}
