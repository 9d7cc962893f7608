import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { type Outcome, spendsAttempt } from '../../control/outcome.ts';
import { mayRetry, retryDelayMs } from '../../control/retry.ts';
import type { ControlSettings } from '../../schemas/settings/control.ts';
import { originOf } from '../../support/hosts.ts';
import { RecentSet } from '../../support/recent-set.ts';
import { normalizeUrl } from '../../urls/url.ts';
import { guessedListingsOf } from '../../urls/whole-site.ts';
import { type Purpose, parseTdmRep, type TdmRep } from '../../web/rules/opt-outs.ts';
import { parseRobots, type Robots } from '../../web/rules/robots.ts';
import { parseRsl, rslAppliesTo } from '../../web/rules/rsl.ts';
import { type LicenseFile, MAX_NAMED_LICENSES, SiteLicenses } from './site-licenses.ts';

/** `license` is an RSL file that the site names, and `guess` a listing that it may have without naming it. */
export type SiteFile = 'robots' | 'tdmrep' | 'license' | 'guess';

const PATHS = { robots: '/robots.txt', tdmrep: '/.well-known/tdmrep.json' };

/** The URL that is to be fetched next, which decides the files that are needed first. */
export interface SiteVisit {
  url: string;
  purpose: Purpose;
  mayGuess(): boolean;
}

/** Whether a site's rules are known: a file must be fetched, one is awaited, none can be had, or here they are. */
export type SiteStatus = { fetch: SiteFile } | { waitUntil: number } | { unreachable: Outcome } | { robots: Robots };

/** What decides how long a site file that fails is tried again. */
export interface RetryTerms {
  retries: number;
  /** The host has served pages before, so silence is likely an outage. */
  knownAlive: boolean;
  /** https was only a guess, and there is http to fall back to. */
  guessed: boolean;
}

const REMEMBERED_REDIRECT_ENDS = 16;
const MAX_WAIT_MS = 60_000;
/** How long a site that was given up on stays so, before a newly found URL tries it again. */
const GIVEN_UP_MS = 5 * 60_000;

/** The rules of one origin for one user agent, and the state of getting them. */
export class Site {
  readonly origin: string;
  robots?: Robots;
  tdmRep?: TdmRep;
  /** The licence files that robots.txt names. */
  licenseUrls: string[] = [];
  /** The listings that were found by a guess. */
  readonly guessedListings: string[] = [];
  /** The URLs at which redirects have lately ended, for each round of a job. */
  readonly redirectEnds = new RecentSet(REMEMBERED_REDIRECT_ENDS);
  /** The rounds of jobs that have been given its sitemaps. */
  readonly sitemapsSentTo = new Set<string>();

  readonly #userAgent: string;
  readonly #freshUntil = { robots: 0, tdmrep: 0 };
  #bytes = 0;
  #licenses?: SiteLicenses;
  /** The URLs that have yet to be guessed at. Undefined until robots.txt has been read. */
  #guesses?: string[];
  /** The URL of the file that was last asked for. */
  #asked = '';
  /** The file that has held the site up once and still failed. It does not do so again. */
  #waitedOut?: string;
  #waitUntil = 0;
  #trouble?: { failures: number; since: number };
  #givenUp?: { outcome: Outcome; until: number };

  constructor(origin: string, userAgent: string) {
    this.origin = origin;
    this.#userAgent = userAgent;
  }

  /** The size of the files that are held. */
  get bytes(): number {
    return this.#bytes + (this.#licenses?.bytes ?? 0);
  }

  status({ url, purpose, mayGuess }: SiteVisit, now: number): SiteStatus {
    const { robots } = this;
    if (this.#givenUp && now < this.#givenUp.until) return { unreachable: this.#givenUp.outcome };
    if (now < this.#waitUntil) return { waitUntil: this.#waitUntil };
    if (!robots || now >= this.#freshUntil.robots) return { fetch: 'robots' };
    const due = this.#dueFile(purpose, mayGuess, now);
    return due && robots.allows(url) ? { fetch: due } : { robots };
  }

  /** Undefined if the file has yet to be fetched. */
  license(url: string, now: number): LicenseFile | undefined {
    return this.#allows(url) ? this.#licenses?.get(url, now) : { failure: 'robots.txt disallows it' };
  }

  /** A page links to these, so they are fetched before the site's next URL. */
  wantLicenses(urls: string[]): void {
    this.#licenses ??= new SiteLicenses();
    this.#licenses.want(urls);
  }

  /** Whether the file that is being asked for has failed already. */
  get isRetrying(): boolean {
    return (this.#trouble?.failures ?? 0) > 0;
  }

  /** Ends the wait of a site that was given up on. */
  reconsider(): void {
    this.#givenUp = undefined;
  }

  /** Gives the URL of the file that `status` called for. All the site's URLs wait for `received` or `failed`. */
  asking(file: SiteFile, now: number): string {
    this.#waitUntil = Infinity;
    if (file === 'robots' || file === 'tdmrep') this.#asked = this.origin + PATHS[file];
    else this.#asked = (file === 'guess' ? this.#guesses?.[0] : this.#dueLicense(now)) ?? '';
    return this.#asked;
  }

  /** The request that `asking` announced was not sent after all. */
  notAsking(): void {
    this.#waitUntil = 0;
  }

  /** An empty body stands for a file that does not exist. */
  received(file: SiteFile, body: Buffer, now: number, settings: ControlSettings): void {
    const freshUntil = now + settings.robotsTtl;
    if (file === 'robots') this.#readRobots(body);
    else if (file === 'tdmrep') this.tdmRep = parseTdmRep(body);
    else if (file === 'license')
      this.#licenses?.set(this.#asked, parseRsl(legacyHookDecode(body)), body.length, freshUntil);
    else if (body.length > 0) {
      this.guessedListings.push(this.#asked);
      this.sitemapsSentTo.clear();
    }
    if (file === 'robots' || file === 'tdmrep') this.#bytes = Math.max(this.#bytes, body.length);
    this.#settle(file, freshUntil);
  }

  /** Returns whether this is the first failure in a row that counts against the site. */
  failed(
    file: SiteFile,
    outcome: Outcome,
    terms: RetryTerms,
    now: number,
    settings: ControlSettings,
    chance: number,
  ): boolean {
    this.#trouble ??= { failures: 0, since: now };
    if (spendsAttempt(outcome)) this.#trouble.failures++;
    const { failures, since } = this.#trouble;

    if (!spendsAttempt(outcome) || this.#triesAgain(file, outcome, terms, failures, now - since, settings)) {
      const delayMs = retryDelayMs(outcome, failures, settings, chance);
      this.#waitUntil =
        now + (outcome.retryAfterMs === undefined ? Math.min(delayMs, MAX_WAIT_MS) : Math.max(delayMs, 1000));
    } else if (file === 'robots') {
      this.#givenUp = { outcome, until: now + GIVEN_UP_MS };
      this.#settle(file, 0);
    } else {
      if (file === 'license') this.#licenses?.set(this.#asked, { failure: outcome.detail }, 0, now + GIVEN_UP_MS);
      if (file !== 'guess') this.#waitedOut = this.#asked;
      this.#settle(file, now + GIVEN_UP_MS);
    }
    return failures === 1 && spendsAttempt(outcome);
  }

  #triesAgain(
    file: SiteFile,
    outcome: Outcome,
    terms: RetryTerms,
    failures: number,
    failingMs: number,
    { robotsGiveUp }: ControlSettings,
  ): boolean {
    if (outcome.retry === 'never') return false;
    // A guess is worth a second request only if the site asked Weir to slow down.
    if (file === 'guess') return outcome.status === 429 && failures < 2;
    // The file may hold an opt-out. But some sites fail on every path that they do not know, so the wait is shorter.
    if (file !== 'robots') return this.#asked !== this.#waitedOut && failingMs < robotsGiveUp / 2;
    // RFC 9309 forbids fetching while robots.txt gives a server error, so the URLs wait for it, for a long time. A host
    // that has never answered at all is more likely dead, and gets only the usual retries.
    if (outcome.status !== 0 || terms.knownAlive) return failingMs < robotsGiveUp;
    return mayRetry(outcome, failures, terms.guessed ? 0 : terms.retries);
  }

  #readRobots(body: Buffer): void {
    const robots = parseRobots(body, this.#userAgent);
    this.robots = robots;
    const named = robots.licenses.flatMap((href) => normalizeUrl(href, this.origin + PATHS.robots) ?? []);
    this.licenseUrls = [...new Set(named)].slice(0, MAX_NAMED_LICENSES);
    if (named.length > 0) this.#licenses ??= new SiteLicenses();
    this.#guesses = this.#guesses?.filter((url) => robots.allows(url)) ?? guessedListingsOf(this.origin, robots);
  }

  #dueFile(purpose: Purpose, mayGuess: () => boolean, now: number): SiteFile | undefined {
    const isTdmRepDue = purpose === 'training' && now >= this.#freshUntil.tdmrep;
    if (isTdmRepDue && this.#allows(this.origin + PATHS.tdmrep)) return 'tdmrep';
    if (rslAppliesTo(purpose) && this.#dueLicense(now)) return 'license';
    return this.#guesses?.length && mayGuess() ? 'guess' : undefined;
  }

  #dueLicense(now: number): string | undefined {
    return this.#licenses?.due(
      this.licenseUrls.filter((url) => this.#allows(url)),
      now,
    );
  }

  /** robots.txt speaks only of its own origin. */
  #allows(url: string): boolean {
    return originOf(url) !== this.origin || this.robots?.allows(url) !== false;
  }

  #settle(file: SiteFile, freshUntil: number): void {
    if (file === 'guess') this.#guesses?.shift();
    else if (file !== 'license') this.#freshUntil[file] = freshUntil;
    this.#waitUntil = 0;
    this.#trouble = undefined;
  }
}
