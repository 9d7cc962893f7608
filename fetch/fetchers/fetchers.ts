import type { DueRequest } from '../../frontier/scheduler/task.ts';
import type { HttpResult } from '../../web/http/exchange.ts';
import { accountFetcher } from './account-fetcher.ts';
import type { Fetcher, FetcherKind, FetcherTools } from './fetcher.ts';
import { httpFetcher } from './http-fetcher.ts';

/** The first that accepts a request gets it. The last accepts any. */
export const FETCHERS: readonly FetcherKind[] = [accountFetcher, httpFetcher];

/** Passes each request to the fetcher that the table picks for it. */
export class Fetchers implements Fetcher {
  readonly #tools: FetcherTools;
  readonly #table: readonly FetcherKind[];
  readonly #created = new Map<FetcherKind, Fetcher>();

  constructor(tools: FetcherTools, table = FETCHERS) {
    this.#tools = tools;
    this.#table = table;
  }

  fetch(request: DueRequest): Promise<HttpResult> {
    const kind = this.#table.find(({ accepts }) => accepts(request));
    if (!kind) throw new Error(`No fetcher accepts ${request.url}`);
    const fetcher = this.#created.get(kind) ?? kind.create(this.#tools);
    this.#created.set(kind, fetcher);
    return fetcher.fetch(request);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#created.values()].map((fetcher) => fetcher.close?.()));
  }
}
