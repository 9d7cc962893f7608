import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import type { DueRequest } from '../../frontier/scheduler/task.ts';
import { messageOf } from '../../support/errors.ts';
import { hostOf, originOf } from '../../support/hosts.ts';
import { isSignOutUrl } from '../../urls/account-links.ts';
import { isForHost, readCookieFile, type SavedCookie } from '../../web/http/cookie-file.ts';
import type { HttpFailure, HttpResult } from '../../web/http/exchange.ts';
import type { Fetcher, FetcherTools } from '../fetchers/fetcher.ts';
import { authorizedRequestFor } from '../fetchers/http-fetcher.ts';
import { Credentials } from './credentials.ts';
import { Session } from './session.ts';
import type { Account } from './signs.ts';

const MAX_SESSIONS = 10_000;
const SIGNS_OUT: HttpFailure = { reason: 'sign-out-link', detail: 'it would sign Weir out, and is not fetched' };

/** Fetches for the jobs that have accounts, with a session for each job and origin. */
export class Sessions implements Fetcher {
  readonly #tools: FetcherTools;
  readonly #sessions = new LRUCache<string, Session>({ max: MAX_SESSIONS });
  readonly #files = new Map<string, SavedCookie[]>();
  readonly #warnedJobs = new Set<string>();

  constructor(tools: FetcherTools) {
    this.#tools = tools;
  }

  async fetch(request: DueRequest): Promise<HttpResult> {
    const [plain, session] = await Promise.all([authorizedRequestFor(request), this.#sessionFor(request)]);
    if (!session) return this.#tools.http.get(plain);
    if (isSignOutUrl(request.url)) return SIGNS_OUT;
    return request.kind === 'url' ? session.turn(request, plain) : session.credentials.send(plain);
  }

  async #sessionFor(request: DueRequest): Promise<Session | undefined> {
    const { job, host, url } = request;
    if (hostOf(url) !== host.name || (request.kind === 'resource' && !request.resource.isSameOrigin)) return undefined;
    const origin = originOf(url);
    const { cookies: path, signedInText, signedOutText } = job.settings;
    const signIn = job.settings.signIn.find((each) => new URL(each.url).origin === origin);
    if (path && !this.#files.has(path)) this.#read(path);
    const saved = () => (this.#files.get(path ?? '') ?? []).filter((cookie) => isForHost(cookie, host.name));
    // A browser's file has the cookies of every site that its user knows, and no link may put those to use.
    if (!signIn && saved().length === 0) {
      if (path && !this.#warnedJobs.has(job.name) && (await host.isSeedOrigin(job, origin)))
        this.#warnOfNoCookie(job.name, path, host.name);
      return undefined;
    }
    if (!signIn && !(await host.isSeedOrigin(job, origin))) return undefined;

    const account = { signIn, signedInText, signedOutText };
    const key = JSON.stringify([job.name, origin, path, account]);
    const session = this.#sessions.get(key) ?? this.#open(origin, account, path, saved);
    this.#sessions.set(key, session);
    return session;
  }

  #warnOfNoCookie(job: string, path: string, host: string): void {
    if (this.#warnedJobs.has(job)) return;
    this.#warnedJobs.add(job);
    this.#tools.log.warn(`${path} has no cookie for ${host}, so job ${job} fetches its pages without signing in.`);
  }

  #open(origin: string, account: Account, path: string | undefined, saved: () => SavedCookie[]): Session {
    const { http, log } = this.#tools;
    const live = () => saved().filter(({ expiresAt }) => expiresAt > Date.now());
    if (saved().length > 0 && live().length === 0) log.warn(`The cookies for ${origin} in ${path} have expired.`);
    let used = saved();
    const begin = () => {
      used = saved();
      return new Credentials(origin, live(), http);
    };
    const reload = () => {
      if (path) this.#read(path);
      return !isDeepStrictEqual(used, saved());
    };
    return new Session(account, live().length > 0, { begin, reload, log });
  }

  /** The file was sound when the job began. If it is being saved just now, its last cookies stay. */
  #read(path: string): void {
    try {
      this.#files.set(path, readCookieFile(path));
    } catch (error) {
      this.#tools.log.warn(messageOf(error));
    }
  }
}
