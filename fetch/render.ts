import { connect, filter, map, merge, mergeAll, mergeMap, type OperatorFunction } from 'rxjs';
import type { Outcome } from '../control/outcome.ts';
import type { CrawlFrontier } from '../frontier/crawl-frontier.ts';
import type { UrlRequest } from '../frontier/scheduler/task.ts';
import type { Output } from '../operators/map-batch.ts';
import type { WorkerSettings } from '../schemas/settings/worker.ts';
import { type Write, write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import type { Log } from '../support/log.ts';
import type { RenderFailure } from './browser/browser.ts';
import type { Exchange } from './classify.ts';
import { type Decided, type DecidedRequest, decidedRequest } from './decide.ts';
import type { UrlDecision } from './decision.ts';
import type { FetchedPage, Need, Renderer, Rendering } from './rendering/renderer.ts';
import { requestWritesOf, urlWritesOf } from './writes.ts';

type DecidedPage = DecidedRequest & { task: UrlRequest; decision: Extract<UrlDecision, { action: 'parse' }> };

/** A page that its site withholds gives no text, so its scripts are not run. */
const mayRender = (decided: Decided): decided is DecidedPage =>
  decided.decision.action === 'parse' &&
  decided.task.kind === 'url' &&
  decided.task.job.settings.render !== 'never' &&
  decided.decision.optOut.rule === null;

function fetchedPageOf({ task: { url, job, queued }, decision }: DecidedPage, signal: AbortSignal): FetchedPage {
  const wantsLinks = queued.link.depth < (job.settings.maxDepth ?? Infinity);
  return { url, job, response: decision.response, wantsLinks, signal };
}

function outcomeOf({ reason, detail }: RenderFailure): Outcome {
  const mayPass = reason === 'aborted' || reason === 'render-crash' || reason === 'render-incomplete';
  const blame = reason === 'aborted' ? 'self' : 'url';
  return { kind: 'error', status: 0, reason, detail, blame, retry: mayPass ? 'soon' : 'never' };
}

/** The exchange as if the server had sent the completed page, or had failed as the browser did. */
function amended(exchange: Exchange, { response = exchange.response, failure }: Rendering): Exchange {
  if (!failure) return { ...exchange, response };
  return { ...exchange, response: undefined, outcome: outcomeOf(failure), endedAt: Date.now() };
}

function recordOf({ task, exchange }: DecidedPage, { cause, survey }: Need, { report }: Rendering, now: number): Write {
  const { outcome, detail, requests = 0, refused = 0, text_after = survey.ownText } = report;
  const page = { fetch_id: exchange.fetchId, job: task.job.name, url: task.url, host: task.host.name };
  const sizes = { requests, refused, text_before: survey.ownText, text_after };
  const times = { duration_ms: Math.max(0, now - exchange.endedAt), rendered_at: now };
  return write(topics.renders, { ...page, cause, outcome, detail, ...sizes, ...times });
}

interface Tools {
  frontier: Pick<CrawlFrontier, 'releaseForRendering' | 'getResource'>;
  settings: WorkerSettings;
  workerId: string;
  log: Log;
}

/**
 * The step between `decide` and the writes, for jobs that render. A page gives its connection back first, since its
 * scripts and data wait for the same host. Its URL stays queued until the completed page is published.
 */
export class RenderStep {
  readonly #tools: Tools;
  /** Loaded for the first page of a job that renders. The browser itself starts later still, when a page needs it. */
  #renderer?: Promise<Renderer>;
  #hasWarned = false;

  constructor(tools: Tools) {
    this.#tools = tools;
  }

  /** Renders the pages that need it, and hands everything else to `asItIs`. */
  orElse(asItIs: (decided: Decided) => Output): OperatorFunction<Decided, Output> {
    const outputsOf = async (page: DecidedPage) => {
      // Taken before the wait, so that a lease which is lost during it still stops the page.
      const { signal } = page.task.host;
      this.#renderer ??= this.#load();
      const renderer = await this.#renderer;
      const need = renderer.needOf(fetchedPageOf(page, signal));
      return need ? this.#render(page, need, renderer) : [asItIs(page)];
    };
    return connect((decided$) =>
      merge(
        decided$.pipe(
          filter((decided) => !mayRender(decided)),
          map(asItIs),
        ),
        decided$.pipe(filter(mayRender), mergeMap(outputsOf), mergeAll()),
      ),
    );
  }

  async close(): Promise<void> {
    await (await this.#renderer)?.close();
  }

  async #load(): Promise<Renderer> {
    const { settings, frontier } = this.#tools;
    const [{ Renderer }, { FencedBrowser }] = await Promise.all([
      import('./rendering/renderer.ts'),
      import('./browser/browser.ts'),
    ]);
    return new Renderer(new FencedBrowser(settings, (resource) => frontier.getResource(resource)));
  }

  /** The request's own records go at once, since its host's rate is set from them. */
  async *#render(page: DecidedPage, need: Need, renderer: Renderer): AsyncIterable<Output> {
    const { frontier, settings, workerId } = this.#tools;
    const finish = frontier.releaseForRendering(page);
    yield { writes: requestWritesOf(page, workerId), receipts: [] };

    const rendering = await renderer.render(need);
    this.#warnOnce(rendering);
    const final = decidedRequest(amended(page.exchange, rendering), settings.control, Math.random());
    const record = rendering.failure?.reason === 'aborted' ? [] : recordOf(page, need, rendering, Date.now());
    yield { writes: urlWritesOf(final).concat(record), receipts: [finish(final.settlement)] };
  }

  #warnOnce({ report }: Rendering): void {
    if (this.#hasWarned || !report.detail.startsWith('no-browser')) return;
    this.#hasWarned = true;
    this.#tools.log.error(`Pages cannot be rendered: ${report.detail}`);
  }
}
