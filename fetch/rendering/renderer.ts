/**
 * Completes fetched pages whose text is made by scripts. Under `auto` it takes the cheapest way that will do: the page
 * as it came, then the text that it carries as data, and only then the browser.
 */
import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { DOCUMENT_START, headOf, Sniffed } from '../../corpus/formats/sniff.ts';
import type { Job } from '../../jobs/job.ts';
import type { Render, RenderCause } from '../../schemas/records/render.ts';
import { originOf } from '../../support/hosts.ts';
import { hasRoute } from '../../urls/hash-routes.ts';
import type { HttpResponse } from '../../web/http/exchange.ts';
import { mediaTypeOf } from '../../web/http/media-types.ts';
import { pageDirectives } from '../../web/rules/opt-outs.ts';
import type { FencedBrowser, PageRun, RenderFailure } from '../browser/browser.ts';
import type { TextShown } from '../browser/visit.ts';
import { carriedText } from './carried-text.ts';
import { lackOf, lacksHeadline } from './lacks.ts';
import { asRendered } from './rendered-response.ts';
import { SiteLessons } from './site-lessons.ts';
import { hasGained, PLACEHOLDER_BYTES, type Survey, surveyOf } from './survey.ts';

const MAX_SITES = 10_000;

export interface FetchedPage {
  url: string;
  job: Job;
  response: HttpResponse;
  /** The job follows the page's links. */
  wantsLinks: boolean;
  signal: AbortSignal;
}

/** A page that seems to need its scripts. */
export interface Need {
  page: FetchedPage;
  cause: RenderCause;
  survey: Survey;
  site: SiteLessons;
}

/** With neither a response nor a failure, the page goes on as it came. */
export interface Rendering {
  report: Pick<Render, 'outcome' | 'detail'> & Partial<Pick<Render, 'requests' | 'refused' | 'text_after'>>;
  response?: HttpResponse;
  failure?: RenderFailure;
}

function hasScripts({ headers, body }: HttpResponse): boolean {
  const type = mediaTypeOf(headers['content-type']);
  const isHtml = type === '' ? DOCUMENT_START.test(headOf(body)) : type.includes('html');
  return isHtml && (body.includes('<script') || body.includes('<SCRIPT'));
}

/** What a page's first answer says stands, whatever its scripts would make of it. */
function isWithheld({ response: { headers }, job }: FetchedPage, { metaTags }: Survey): boolean {
  const { userAgent, purpose } = job.settings;
  const signals = { headers, metaTags, userAgent, purpose, siteOptOut: null, siteReserved: false };
  return pageDirectives(signals).withheld !== undefined;
}

function causeOf({ url, job }: FetchedPage, survey: Survey, site: SiteLessons): RenderCause | undefined {
  if (job.settings.render === 'always') return 'always';
  if (hasRoute(url)) return 'hash-route';
  const lack = lackOf(survey);
  if (lack && !(lack === 'no-links' && site.hasPlainLinks)) return lack;
  if (survey.hasHashRoutes) return 'hash-links';
  if (survey.isAmple) return undefined;
  if (site.favours(url)) return 'pattern';
  if (survey.hasEmptyBox && site.isSharedText(url, survey.ownDigest)) return 'same-text';
  return lacksHeadline(survey) ? 'no-headline' : undefined;
}

const isForced = (cause: RenderCause): boolean => cause === 'always' || cause === 'hash-route';

export class Renderer {
  readonly #browser: Pick<FencedBrowser, 'run' | 'close'>;
  readonly #sites = new LRUCache<string, SiteLessons>({ max: MAX_SITES, memoMethod: () => new SiteLessons() });

  constructor(browser: Pick<FencedBrowser, 'run' | 'close'>) {
    this.#browser = browser;
  }

  /** Undefined if the page is whole as it came. */
  needOf(page: FetchedPage): Need | undefined {
    const { url, job, response } = page;
    const glance = hasScripts(response) && surveyOf(response.body);
    if (!glance) return undefined;
    const site = this.#sites.memo(`${job.name} ${originOf(url)}`);
    const cause = causeOf(page, glance, site);
    site.hasPlainLinks ||= glance.links > 0;
    if (!cause || isWithheld(page, glance)) return undefined;
    return { page, cause, site, survey: (glance.isAmple && surveyOf(response.body, { whole: true })) || glance };
  }

  /** Never rejects. */
  async render(need: Need): Promise<Rendering> {
    const { page, cause, survey, site } = need;
    if (isForced(cause)) return this.#run(need);
    const fromData = lackOf(survey) && this.#fromData(need);
    if (fromData) return fromData;

    const endTrial = site.isProven ? undefined : await site.trials.take(1);
    if (site.isProven) endTrial?.();
    const isTrial = !site.isProven;
    const detail = site.spare(page.url, survey.ownText <= PLACEHOLDER_BYTES && survey.links === 0);
    const rendering = detail ? { report: { outcome: 'spared' as const, detail } } : await this.#run(need);
    if (isTrial) endTrial?.();
    return rendering;
  }

  close(): Promise<void> {
    return this.#browser.close();
  }

  #fromData({ page, site }: Need): Rendering | undefined {
    const { url, response, wantsLinks } = page;
    // The data gives a text, and no menus.
    if (wantsLinks && !site.hasPlainLinks) return undefined;
    const html = new Sniffed({ url, body: response.body, contentType: response.headers['content-type'] ?? '' }).utf8;
    const text = carriedText(html.toString());
    if (!text || site.isSharedText(url, crc32(text))) return undefined;
    const at = surveyOf(html)?.emptyContainerAt ?? html.length;
    const body = Buffer.concat([html.subarray(0, at), Buffer.from(`<article>${text}</article>`), html.subarray(at)]);
    const report = { outcome: 'data', detail: '', text_after: surveyOf(body, { whole: true })?.ownText } as const;
    return { report, response: asRendered(response, body, 'data') };
  }

  async #run(need: Need): Promise<Rendering> {
    const { page, cause, survey: before, site } = need;
    const { url, job, response, signal } = page;
    function textIn(html: Buffer): TextShown {
      const after = surveyOf(html, { whole: true });
      if (!after) return 'ample';
      const mayStay = (cause === 'always' && !lackOf(before)) || cause === 'hash-links';
      if (lackOf(after) || (!mayStay && after.ownDigest === before.ownDigest)) return 'none';
      return after.isAmple ? 'ample' : 'some';
    }
    const run = await this.#browser.run({ url, job, signal, textIn, document: response });
    const rendering = renderingOf(run, need);
    const { outcome } = rendering.report;
    const reason = 'failure' in run ? run.failure.reason : undefined;
    if (outcome !== 'failed') site.learn(url, outcome === 'gained' ? 'gain' : 'miss');
    else if (reason === 'render-timeout' || reason === 'render-memory' || reason === 'body-too-large')
      site.learn(url, 'failure');
    return rendering;
  }
}

function renderingOf(run: PageRun, { page, cause, survey: before }: Need): Rendering {
  const { answered: requests, refused, firstMissing = '', passingFault } = run.requests;
  /** A page with text of its own is worth keeping though its scripts failed. Under a route, that text is another page's. */
  const canDoWithout = !lackOf(before) && cause !== 'hash-route' && cause !== 'same-text';
  const failed = (failure: RenderFailure): Rendering => ({
    report: { outcome: 'failed', detail: `${failure.reason}: ${failure.detail}`, requests, refused },
    failure: canDoWithout && failure.reason !== 'aborted' ? undefined : failure,
  });
  if ('failure' in run) return failed(run.failure);

  const after = surveyOf(run.html, { whole: true }) ?? before;
  const movedTo = lackOf(after) && run.movedTo;
  if (passingFault && lackOf(after) && !movedTo) return failed({ reason: 'render-incomplete', detail: passingFault });
  const outcome = movedTo || hasGained(before, after) ? 'gained' : 'unchanged';
  const detail = movedTo ? `a script moves to ${movedTo}` : firstMissing;
  // An application that fails to start may wipe out the text that its server had drawn.
  const isWiped = canDoWithout && lackOf(after) !== undefined;
  return {
    report: { outcome, detail, requests, refused, text_after: after.ownText },
    response: isWiped ? undefined : asRendered(page.response, run.html, 'browser', movedTo),
  };
}
