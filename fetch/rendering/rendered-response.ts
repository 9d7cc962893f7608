import type { HttpResponse } from '../../web/http/exchange.ts';

/** Tells the parse stage, and whoever reads an archive, that a body is not the one that the server sent. */
const RENDERED_HEADER = 'weir-rendered';

export const wasInBrowser = (headers: HttpResponse['headers']): boolean => headers[RENDERED_HEADER] === 'browser';

/**
 * The response with the completed page as its body. A shell stays the same when its text changes, so its validators are
 * dropped, or a repeat visit would get 304 for ever. A script's move becomes a refresh, which is followed as a redirect.
 */
export function asRendered(
  response: HttpResponse,
  body: Buffer,
  by: 'browser' | 'data',
  movedTo?: string,
): HttpResponse {
  const { etag: _etag, 'last-modified': _modified, 'content-length': _length, ...headers } = response.headers;
  const added = { 'content-type': 'text/html; charset=utf-8', [RENDERED_HEADER]: by };
  return { ...response, body, headers: { ...headers, ...added, ...(movedTo && { refresh: `0; url=${movedTo}` }) } };
}
