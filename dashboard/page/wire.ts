/** What the server tells the page. Times are milliseconds since the epoch. Any string may hold crawled text. */
import type { Contents, Sample } from './corpus/wire.ts';
import type { Decisions } from './review/wire.ts';

export interface Health {
  level: 'good' | 'idle' | 'trouble';
  headline: string;
  /** What an operator has switched off or changed. */
  notes: string[];
}

export interface AlertRow {
  name: string;
  subject: string;
  message: string;
  started_at: number;
  ended_at: number | null;
}

export interface JobRow {
  job: string;
  state: string;
  fetched: number;
  failed: number;
  queued: number;
  retrying: number;
  revisiting: number;
}

/** The figures of runtime/account.ts, for the chosen job or for all. */
export interface Tally {
  /** How long ago they were read. */
  ageMs: number;
  fetched: number;
  failed: number;
  /** The known URLs that wait, and how many of them the page limits allow. */
  queued: number;
  toFetch: number;
  jobs: JobRow[];
  timeLeft?: { seconds: number; why: string };
  /** The worst few of the `failingHosts`. Each story begins with its host's name. */
  failing: { host: string; story: string }[];
  failingHosts: number;
  /** Those that are firing. */
  alerts: AlertRow[];
}

export interface Account extends Health {
  state: string;
  advice?: string;
  /** Absent while the server starts. In an outage it is the last that could be read. */
  tally?: Tally;
  jobNames: string[];
  /** The server is ending, and waits only until the page has asked for its final figures and left. */
  isFinal: boolean;
  /** The command that serves the same crawl after that. */
  comeBack: string;
}

export interface Fleet {
  alerts: AlertRow[];
  jobs: JobRow[];
  /** Newest first. `outcome` is the `ending` in words. */
  runs: {
    job: string;
    started_at: number;
    ended_at: number | null;
    ending: string | null;
    outcome: string;
    detail: string;
  }[];
  lags: { stage: string; topic: string; end: number; lag: number }[];
  workers: {
    worker: string;
    stages: string[];
    partitions: number[];
    active_hosts: number;
    ready_hosts: number;
    open_requests: number;
    cpu_cores: number;
    memory_mb: number;
  }[];
  live: { name: string; value: string; job: string; host: string; set_at: number }[];
}

/** Each series has one value for each of `times`, in events a second. */
export interface Traffic {
  times: number[];
  succeeded: number[];
  failed: number[];
  /** Over the whole span. */
  requests: number;
  failures: number;
  /** Of late while workers run, and else over the span. */
  requestsPerSecond: number;
}

export interface Outlook {
  /** The least time that the known URLs will take, and the site whose limit decides it. */
  slowest?: { host: string; seconds: number };
  /** The latest round of each job that has a deadline. */
  completion: { job: string; planned: number; stored: number }[];
}

export type PageClass = 'kept' | 'held' | 'dropped' | 'failed' | 'skipped';

export interface Funnel {
  documents: number;
  verdicts: { verdict: string; class: PageClass; urls: number }[];
}

export interface HostRow {
  host: string;
  requests: number;
  failures: number;
  medianLatencyMs: number;
  /** The commonest reason for its failures. */
  cause: string;
  /** Set while it fails, to the counts of its latest requests, however old they are. */
  failing?: { requests: number; failures: number };
  /** The requests a second that it really gets, while a worker has URLs for it. */
  rate?: number;
  queued: number;
  breaker: string;
}

export interface Hosts {
  /** How many match. */
  total: number;
  rows: HostRow[];
}

export interface HostDetail extends Traffic {
  allowed: number[];
  /** The breaker's state at each of `times`. */
  breakers: string[];
  breaker: string;
  pace: string;
}

export interface Pool {
  tiers: { pool: string; tier: string; count: number }[];
  /** How many addresses have a score in each tenth of the range. */
  scores: number[];
  /** The worst first. */
  addresses: {
    address: string;
    pool: string;
    tier: string;
    score: number;
    reason: string;
    successRate: number;
    latencyMs: number;
  }[];
}

export interface PageRow {
  shelf: PagesTab;
  job: string;
  id: string;
  url: string;
  /** A document's title, or the detail of a verdict or a dead letter. */
  summary: string;
  /** A document's language, or the verdict or the reason. */
  label: string;
  title: string;
  /** Why it was not kept, in a sentence. */
  reason: string;
  at: number;
}

export interface Pages {
  rows: PageRow[];
  hasMore: boolean;
  /** The share of the texts that a search has looked at. While it is under 1, asking again takes the search further. */
  searched: number;
}

export type PagesTab = 'kept' | 'held' | 'dropped' | 'dead';

/** By path under `/api/`. */
export interface Answers {
  account: Account;
  leave: null;
  health: Health;
  fleet: Fleet;
  traffic: Traffic;
  outlook: Outlook;
  funnel: Funnel;
  hosts: Hosts;
  host: HostDetail;
  pool: Pool;
  pages: Pages;
  text: { text: string };
  explain: [label: string, text: string][][];
  corpus: Contents;
  /** The ids of pages, as is `queue`. */
  random: string[];
  samples: Sample[];
  queue: string[];
  decisions: Decisions;
}
