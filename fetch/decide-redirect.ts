import type { UrlRequest } from '../frontier/scheduler/task.ts';
import { isAskedAgain } from '../schemas/records/again.ts';
import { domainOf, hostOf, originOf } from '../support/hosts.ts';
import { redirectTarget } from '../urls/hash-routes.ts';
import { isSeed, movedTo, refusalsFor } from '../urls/links.ts';
import { urlIdentity } from '../urls/url.ts';
import { withCookies } from '../web/http/cookies.ts';
import type { HttpResponse } from '../web/http/exchange.ts';
import type { UrlDecision } from './decision.ts';

/** Within the origin a redirect is the next request. To another it goes through `links`, to that host's owner. */
export function decideRedirect(request: UrlRequest, { headers }: HttpResponse): UrlDecision {
  const { queued, job, site, host, url } = request;
  const { link, history } = queued;
  const { location = '' } = headers;
  const hops = request.hops + 1;
  const target = job.urlOf(redirectTarget(location, url) ?? '');
  if (!target)
    return { action: 'fail', reason: 'bad-redirect', detail: `cannot follow ${location.slice(0, 200)}`, history };
  if (hops > job.settings.limits.redirects)
    return { action: 'fail', reason: 'too-many-redirects', detail: `still redirected after ${hops - 1}`, history };

  // A seed or a sitemap may lead anywhere, and a site may keep its feeds anywhere in its domain.
  const isExempt =
    isSeed(link) || link.kind === 'sitemap' || (link.kind === 'feed' && domainOf(hostOf(target)) === host.domain);
  const refusal = isExempt ? undefined : refusalsFor(job, link.seed)(target);
  if (refusal)
    return { action: 'drop', ruling: { verdict: 'out-of-scope', detail: `redirects to ${target}: ${refusal}` } };

  const cookies = withCookies(request.cookies, url, headers['set-cookie']);
  const moved = { link: movedTo(link, target, hops), ruling: { verdict: 'redirect', detail: target } } as const;
  if (originOf(target) !== site.origin) return { action: 'replace', ...moved, leftWith: cookies };
  if (site.robots && !site.robots.allows(target)) {
    const detail = `redirects to ${target}: ${site.robots.decidingRule(target)}`;
    return { action: 'drop', ruling: { verdict: 'robots-disallowed', detail } };
  }
  // Many old URLs may lead to one page, such as the home page. Sent as a link, it is stopped by the seen set.
  if (!isAskedAgain(link) && urlIdentity(target) !== urlIdentity(link.url) && site.redirectEnds.has(job.tally, target))
    return { action: 'replace', ...moved };
  const { pathname, search } = new URL(location, url);
  const sendAs = site.origin + pathname + search;
  return { action: 'follow', request: { kind: 'url', host, site, job, queued, url: target, sendAs, hops, cookies } };
}
