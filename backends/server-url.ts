/** A URL as it may be shown. The cut is at the last `@`, as a mistyped password can hold any character. */
export function maskUrl(url: string): string {
  const scheme = /^[a-z][a-z+]*:\/\//i.exec(url)?.[0] ?? '';
  const rest = url.slice(scheme.length);
  const at = rest.lastIndexOf('@');
  const query = rest.search(/[?#]/);
  if (query >= 0 && query < at) return `${scheme}***`;
  return scheme + (at < 0 ? '' : '***@') + rest.slice(at + 1, query < 0 ? undefined : query);
}
