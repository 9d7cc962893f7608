import { isListingType, isReadable } from '../../corpus/formats/readable.ts';
import type { DueRequest, Request, ResourceRequest } from '../../frontier/scheduler/task.ts';
import type { Visit } from '../../schemas/records/visit.ts';
import { hostOf, originOf } from '../../support/hosts.ts';
import { cookieHeader } from '../../web/http/cookies.ts';
import type { HttpRequest } from '../../web/http/exchange.ts';
import { MAX_ROBOTS_BYTES } from '../../web/rules/robots.ts';
import { maxBytesFor } from '../body-limits.ts';
import type { FetcherKind } from './fetcher.ts';

const conditionalHeaders = ({ etag, last_modified }: Visit): Record<string, string> => ({
  ...(etag && { 'if-none-match': etag }),
  ...(last_modified && { 'if-modified-since': last_modified }),
});

function jobHeadersFor(request: Request, hasCredentials: boolean): Record<string, string> | undefined {
  const own = request.job.forHost(request.host.name);
  if (request.kind === 'resource' && !request.resource.isSameOrigin) return own.crossOriginHeaders;
  return hasCredentials ? own.seedHeaders : own.headers;
}

function headersFor(request: Request, hasCredentials: boolean): Record<string, string> {
  const { url, job, host } = request;
  // A robots.txt may redirect to any host, which gets none of this host's headers.
  const headers: Record<string, string> =
    hostOf(url) === host.name
      ? { ...jobHeadersFor(request, hasCredentials) }
      : { 'user-agent': job.settings.userAgent };
  const link = request.kind === 'url' ? request.queued.link : undefined;
  if (link?.visit && link.url === url) Object.assign(headers, conditionalHeaders(link.visit));
  const cookie = cookieHeader(request.cookies, url);
  if (cookie) headers.cookie = headers.cookie ? `${headers.cookie}; ${cookie}` : cookie;
  return headers;
}

function wantedTypes(request: Request): HttpRequest['wants'] {
  if (request.kind !== 'url') return undefined;
  return request.queued.link.kind === 'page' ? (type) => isReadable(type, request.url) : isListingType;
}

/** The job's headers go over the page's own, so that a script cannot change the name under which Weir asks. */
function resourceRequestFor(request: DueRequest & ResourceRequest, hasCredentials: boolean): HttpRequest {
  const { url, job, host, exit, resource } = request;
  const own = headersFor(request, hasCredentials);
  const cookie = [own.cookie, resource.headers.cookie].filter(Boolean).join('; ');
  return {
    url,
    method: resource.method,
    body: resource.body,
    headers: { ...resource.headers, ...own, ...(cookie && { cookie }) },
    timeoutMs: job.forHost(host.name).timeoutMs,
    signal: host.signal,
    route: exit.route,
    maxBodyBytes: job.settings.limits.bodySize,
    wants: (type) => !/^(?:image|audio|video|font)\//.test(type),
  };
}

export function httpRequestFor(request: DueRequest, hasCredentials = false): HttpRequest {
  if (request.kind === 'resource') return resourceRequestFor(request, hasCredentials);
  const { url, sendAs, job, host, exit } = request;
  return {
    url: sendAs ?? url,
    headers: headersFor(request, hasCredentials),
    timeoutMs: job.forHost(host.name).timeoutMs,
    signal: host.signal,
    route: exit.route,
    maxBodyBytes: request.kind === 'url' ? maxBytesFor(request) : MAX_ROBOTS_BYTES,
    truncate: request.kind !== 'url',
    wants: wantedTypes(request),
  };
}

/** As `httpRequestFor`, with the job's credentials if the URL is on a seed's origin. */
export async function authorizedRequestFor(request: DueRequest): Promise<HttpRequest> {
  const { url, job, host } = request;
  // Taken before the wait, so that a lease which is lost during it still stops the request.
  const { signal } = host;
  return { ...httpRequestFor(request, await host.isSeedOrigin(job, originOf(url))), signal };
}

/** One plain GET. */
export const httpFetcher: FetcherKind = {
  accepts: () => true,
  create: ({ http }) => ({
    fetch: (request) =>
      request.job.forHost(request.host.name).seedHeaders
        ? authorizedRequestFor(request).then((authorized) => http.get(authorized))
        : http.get(httpRequestFor(request)),
  }),
};
