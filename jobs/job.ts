import { counters } from '../schemas/counters.ts';
import type { JobRecord, Trial } from '../schemas/records/job.ts';
import { hasAccounts } from '../schemas/settings/accounts.ts';
import { checkSettings } from '../schemas/settings/check.ts';
import { isCredential } from '../schemas/settings/headers.ts';
import { type JobSettings, jobSettings } from '../schemas/settings/job.ts';
import { fillVariables } from '../schemas/settings/variables.ts';
import { hostOf } from '../support/hosts.ts';
import { isSignOutUrl } from '../urls/account-links.ts';
import { withoutRoute } from '../urls/hash-routes.ts';
import { createScope, scopeRoot } from '../urls/scope.ts';
import { readCookieFile } from '../web/http/cookie-file.ts';
import type { ForgetList } from './forget-list.ts';
import { isEarlier, roundAt } from './rounds.ts';
import { isInShare, runningTrial } from './trials.ts';

/** A job's settings as they apply to one host. */
export interface HostSettings {
  maxRate: number;
  maxConnections: number;
  timeoutMs: number;
  /** For any origin on the host. */
  headers: Record<string, string>;
  /** For a seed's origin: `headers` and the job's credentials. Undefined if the job has none. */
  seedHeaders?: Record<string, string>;
  /** For what a rendered page on another origin asks for: `headers` without the host's own credentials. */
  crossOriginHeaders: Record<string, string>;
  paused: boolean;
}

export interface JobBook {
  forgetList: ForgetList;
  /** A job that was never published has the default job's settings. */
  get(name: string): Job;
}

export const covers = (pattern: string, host: string): boolean =>
  pattern === '*' || (pattern.startsWith('*') ? `.${host}`.endsWith(pattern.slice(1)) : pattern === host);

const breadth = (pattern: string): number => (pattern.startsWith('*') ? 1000 - pattern.length : 0);

const filled = (headers: Record<string, string>, env: NodeJS.ProcessEnv) =>
  Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), fillVariables(value, env).trim()]),
  );

const withoutCredentials = (headers: Record<string, string>) =>
  Object.fromEntries(Object.entries(headers).filter(([name, value]) => !isCredential(name, value)));

/** A row of the `jobs` table, parsed and ready to use. */
export class Job {
  readonly record: JobRecord;
  readonly name: string;
  readonly settings: JobSettings;
  /** The run that the job is in, and when its schedule starts the next. */
  readonly round: string;
  readonly roundEndsAt: number;
  /** The name under which this round's pages are counted. */
  readonly tally: string;
  /** The most that `tally` may come to: `maxPages`, and the pages that no longer count against it. */
  readonly pageLimit: number | undefined;
  /** The name under which its fetched and failed URLs are counted, which changes when it starts over. */
  readonly countedAs: string;
  /** Why its settings cannot be read. `settings` then holds only defaults, by which no page may be handled. */
  fault?: string;
  /** The job as it is on the hosts of its trial, if one is running. */
  readonly tried?: Job;
  readonly #outOfScope: (url: string, root: string) => string | undefined;
  #hostLimits?: [pattern: string, settings: HostSettings][];
  #hostSettings?: [pattern: string, settings: HostSettings][];

  static withoutSettings(record: JobRecord, fault: string): Job {
    return Object.assign(new Job({ ...record, settings: '{}', paused: true, trials: [] }), { fault });
  }

  constructor(record: JobRecord, now = Date.now()) {
    this.record = record;
    this.name = record.name;
    this.settings = checkSettings(jobSettings, JSON.parse(record.settings), `job ${record.name}`);
    const { schedule, timeZone } = this.settings;
    const { name, endsAt } = schedule ? roundAt(schedule, timeZone, now) : { name: '', endsAt: Infinity };
    this.round = [record.round, record.manual_round].reduce((a, b) => (isEarlier(a, b) ? b : a), name);
    this.roundEndsAt = endsAt;
    this.tally = counters.pages(record.name, this.round);
    const uncounted = record.out_of_reach.round === this.round ? record.out_of_reach.pages : 0;
    this.pageLimit = this.settings.maxPages && this.settings.maxPages + uncounted;
    this.countedAs = record.fresh_round ? `${record.name}/${record.fresh_round}` : record.name;
    this.#outOfScope = createScope({ ...this.settings, roots: record.roots });
    const trial = runningTrial(record);
    if (trial) this.tried = new Job({ ...record, settings: trial.settings, trials: [] }, now);
  }

  /** The job with the settings by which this host is fetched, and its pages are read. */
  onHost(host: string): Job {
    return this.tried && isInShare(this.record.trials.at(-1) as Trial, host) ? this.tried : this;
  }

  onUrl(url: string): Job {
    return this.tried ? this.onHost(hostOf(url)) : this;
  }

  rootOf(seed: string): string {
    return scopeRoot(this.settings.scope, this.urlOf(seed));
  }

  /** A URL that a user gave, as this job knows it. A hash route names a page only where pages are rendered. */
  urlOf(given: string): string {
    return this.settings.render === 'never' ? withoutRoute(given) : given;
  }

  /** Gives a test for links that descend from `seed`. It says why a link is out of scope, if it is. */
  scopeFrom(seed: string): (url: string) => string | undefined {
    const root = this.rootOf(seed);
    const guardsSession = hasAccounts(this.settings);
    return (url) => (guardsSession && isSignOutUrl(url) ? 'it would sign Weir out' : this.#outOfScope(url, root));
  }

  /** Throws if this process lacks a variable or the cookie file that the job's requests need. */
  checkSecrets(): void {
    const { signIn, cookies } = this.settings;
    this.forHost('');
    for (const value of signIn.flatMap(({ fields }) => Object.values(fields)))
      fillVariables(String(value), process.env);
    if (cookies) readCookieFile(cookies);
  }

  /** Throws if a header names a variable that is not set. Only workers that fetch need those. */
  forHost(host: string): HostSettings {
    this.#hostSettings ??= this.#resolveHosts((headers) => filled(headers, process.env));
    return this.#hostSettings.find(([pattern]) => covers(pattern, host))?.[1] as HostSettings;
  }

  /** As `forHost`, for those who do not fetch and so may lack the secrets. */
  limitsFor(host: string): Omit<HostSettings, 'headers' | 'seedHeaders' | 'crossOriginHeaders'> {
    this.#hostLimits ??= this.#resolveHosts(() => ({}));
    return this.#hostLimits.find(([pattern]) => covers(pattern, host))?.[1] as HostSettings;
  }

  /** Most specific first, and ending in one that matches any host. Each takes what it leaves unset from the broader ones. */
  #resolveHosts(fill: (headers: Record<string, string>) => Record<string, string>): [string, HostSettings][] {
    const { settings } = this;
    const patterns = Object.entries({ '*': {}, ...settings.hosts } as JobSettings['hosts'])
      .map(([pattern, own]) => [pattern.toLowerCase(), own] as const)
      .sort(([a], [b]) => breadth(a) - breadth(b));
    const wildcards = patterns.filter(([pattern]) => pattern.startsWith('*'));
    return patterns.map(([pattern, given]) => {
      let own = given;
      for (const [wider, more] of wildcards) if (covers(wider, pattern)) own = { ...more, ...own };
      // `*` names no host, so its credentials are the whole job's.
      const isNamed = own.headers !== settings.hosts['*']?.headers;
      const general = { ...settings.headers, ...(!isNamed && own.headers) };
      const specific = (isNamed && own.headers) || {};
      const agent = { 'user-agent': settings.userAgent };
      const named = { ...fill(specific), ...agent };
      const common = fill(withoutCredentials(general));
      const hasCredentials = Object.entries(general).some(([name, value]) => isCredential(name, value));
      return [
        pattern,
        {
          maxRate: own.maxRate ?? settings.maxRate,
          maxConnections: own.maxConnections ?? settings.maxConnections,
          timeoutMs: own.timeout ?? settings.timeout,
          paused: own.paused ?? false,
          headers: { ...common, ...named },
          crossOriginHeaders: { ...common, ...fill(withoutCredentials(specific)), ...agent },
          seedHeaders: hasCredentials ? { ...fill(general), ...named } : undefined,
        },
      ];
    });
  }
}
