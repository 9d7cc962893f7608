import { LRUCache } from 'lru-cache';
import type { Job, JobBook } from '../../jobs/job.ts';
import type { Link } from '../../schemas/records/link.ts';
import type { Verdict } from '../../schemas/records/verdict.ts';
import { classOf, isEmpty } from '../../schemas/verdicts.ts';
import type { PartitionStore } from '../queues/partition-store.ts';
import type { UrlInQueue, UrlQueue } from '../queues/url-queue.ts';
import { predictionCounter } from './auc.ts';
import { featuresOf } from './features.ts';
import { Lookahead } from './lookahead.ts';
import { MachineryDetector } from './machinery.ts';
import { type Prediction, type Target, ValueModel, WIDTH_WITHOUT_SCORE, worthOf } from './model.ts';
import { NOTES } from './notes.ts';
import { rankOf } from './priority.ts';
import { errorOfRank, Reranker } from './reranker.ts';
import { ScoreContrast, steeringScoreOf } from './steering-score.ts';
import { TrapDetector } from './trap-detector.ts';

const MAX_OPEN_EXAMPLES = 2000;
/** Links and verdicts come on two topics. A page whose links have not come this long after its verdict had none. */
const LINKS_WAIT_MS = 1000;
const SAVE_EVERY_MS = 30_000;
/** A page that lists this many likely documents is about two thirds of a perfect lead. */
const DOCUMENTS_PER_LEAD = 4;
const LEAD_DISCOUNT = 0.8;
/** The request time that counts as half the greatest cost. */
const MIDDLING_LATENCY_MS = 2000;

/** A job that has `include` patterns has said which URLs it wants. */
const skipsMachinery = ({ include, ranking }: Job['settings']): boolean =>
  include.length === 0 && ranking.trapAfter > 0;

export interface RankedHost {
  readonly queues: readonly UrlQueue[];
  wake(): void;
}

/** A training example: a page that has been fetched, with what was predicted of it before its verdict came. */
interface Example extends Pick<UrlInQueue, 'link' | 'queue'> {
  host: RankedHost;
  features: number[];
  chance: number;
  judgedAt: number;
  /** What is expected of its new links: the worth of the documents among them, their best score, and the best lead. */
  documents: number;
  bestScore: number;
  bestLead: number;
}

/** A lead is never worth more than the best text that it lists, however low a job's scores run. */
function leadOf({ documents, bestScore, bestLead }: Example): number {
  const most = bestScore || 1;
  return Math.max(most * (1 - Math.exp(-documents / most / DOCUMENTS_PER_LEAD)), bestLead * LEAD_DISCOUNT);
}

export interface RankedLink {
  link: Link;
  rank: number;
  prediction: Prediction;
}

/**
 * Ranks one partition's URLs by online learning. From a link alone, a model predicts whether its page will be kept
 * (`keep`), how good its text then is (`score`), whether it leads to such pages (`lead`), and how slow it is (`cost`).
 * Each fetched page is a training example: its latency teaches `cost`, its verdict `keep` and `score`, and its new links
 * `lead`. The model is stored with the partition, so the next owner goes on from it.
 */
export class Ranker {
  readonly #store: PartitionStore;
  readonly #jobs: JobBook;
  readonly #model = new ValueModel();
  readonly #traps = new TrapDetector();
  readonly #machinery = new MachineryDetector(Date.now());
  readonly #lookahead = new Lookahead<RankedHost>();
  readonly #contrast = new ScoreContrast<UrlQueue>();
  readonly #reranker: Reranker;
  /** A verdict is learnt from only if its example is open, so one that is replayed teaches nothing. */
  readonly #examples = new LRUCache<string, Example>({ max: MAX_OPEN_EXAMPLES });
  readonly #awaitingLinks = new Map<string, Example>();
  #counts: Record<string, number> = {};
  #saveAt = Infinity;

  constructor(store: PartitionStore, jobs: JobBook) {
    this.#store = store;
    this.#jobs = jobs;
    this.#reranker = new Reranker(store, (link) => this.rank(link, Date.now()).rank);
  }

  async load(): Promise<void> {
    const [model, earlier, traps] = await this.#store.notes([NOTES.model, NOTES.modelWithoutScore, NOTES.traps]);
    if (model) this.#model.restore(model);
    else if (earlier) this.#model.restore(earlier, WIDTH_WITHOUT_SCORE);
    if (traps) this.#traps.restore(traps);
  }

  rank(link: Link, now: number): RankedLink {
    const prediction = this.#model.predict(featuresOf(link));
    return { link, prediction, rank: rankOf(link, prediction, this.#jobs.get(link.job).settings, now) };
  }

  /** Says why a URL is not worth its request, if its pattern has proved to be a trap or machinery. */
  trapOf(link: Link): string | undefined {
    const { settings } = this.#jobs.get(link.job);
    const trap = this.#traps.trapOf(link, settings.ranking.trapAfter);
    return trap ?? (skipsMachinery(settings) ? this.#machinery.refusalOf(link) : undefined);
  }

  /** Under a page limit, a URL that is likely to give nothing waits for the host's open verdicts, and the links with them. */
  heldUntil(host: RankedHost, link: Link, { settings }: Job, now: number): number {
    const unprovenUntil = skipsMachinery(settings) ? this.#machinery.heldUntil(link) : 0;
    if (unprovenUntil > now) return unprovenUntil;
    if (settings.order !== 'value' || (settings.maxPages ?? settings.maxPagesPerHost) === undefined) return 0;
    const fullUntil = link.kind === 'page' ? this.#lookahead.fullUntil(host) : 0;
    return fullUntil > now && worthOf(this.#model.predict(featuresOf(link))) < 0.5 ? fullUntil : 0;
  }

  /** A URL's last request has ended. Its verdict and its links will name it as `url`. */
  fetched(host: RankedHost, job: Job, { link, queue, entry }: UrlInQueue, url: string, latencyMs: number): void {
    if (link.kind !== 'page' || link.visit) return;
    const features = featuresOf(link);
    const prediction = this.#model.predict(features);
    const open = {
      host,
      link,
      queue,
      features,
      chance: prediction.keep,
      judgedAt: Infinity,
      documents: 0,
      bestScore: 0,
      bestLead: 0,
    };
    this.#examples.set(`${link.job} ${url}`, open);
    this.#lookahead.fetched(host, Date.now());
    this.#machinery.fetched(link, url, Date.now());
    // A model that has become right makes no more errors, but the ranks that it gave earlier are still wrong.
    const rank = rankOf(link, prediction, job.settings, Date.now());
    this.#erred(open, errorOfRank(rank, entry.order));
    this.#model.learn(features, 'cost', latencyMs / (latencyMs + MIDDLING_LATENCY_MS));
  }

  judged({ job, url, verdict, scores }: Verdict, now: number): void {
    const key = `${job} ${url}`;
    const open = this.#examples.get(key);
    if (!open || verdict === 'redirect') return;
    this.#examples.delete(key);
    this.#lookahead.judged(open.host);
    this.#machinery.judged(job, url, verdict);
    if (open.host.queues.length > 0) open.host.wake();
    open.judgedAt = now;
    this.#awaitingLinks.set(key, open);

    const wasKept = classOf(verdict) === 'kept';
    const counter = predictionCounter(job, open.chance, wasKept);
    this.#counts[counter] = (this.#counts[counter] ?? 0) + 1;
    if (wasKept) this.#traps.wasKept(open.link);
    else if (isEmpty(verdict)) this.#traps.wasEmpty(open.link);
    const score = steeringScoreOf(scores, this.#jobs.get(job).settings);
    if (wasKept) this.#teach(open, 'score', this.#contrast.widened(open.queue, score));
    this.#teach(open, 'keep', Number(wasKept));
    this.#saveAt = Math.min(this.#saveAt, now + SAVE_EVERY_MS);
  }

  /** Credits pages with the new links that they gave, by what those are expected to be worth. */
  admitted(links: RankedLink[]): void {
    for (const { link, prediction } of links) {
      if (!link.parent) continue;
      this.#traps.found(link, prediction.keep > 0.5);
      this.#machinery.found(link);
      const key = `${link.job} ${link.parent}`;
      const open = this.#examples.peek(key) ?? this.#awaitingLinks.get(key);
      if (!open) continue;
      open.documents += worthOf(prediction);
      if (prediction.keep > 0.5) open.bestScore = Math.max(open.bestScore, prediction.score);
      open.bestLead = Math.max(open.bestLead, prediction.lead);
    }
  }

  /** Closes the examples whose links are in, and stores what is due. With `now` at Infinity, that is everything. */
  async review(now: number): Promise<void> {
    for (const [key, open] of this.#awaitingLinks) {
      if (open.documents === 0 && now < open.judgedAt + LINKS_WAIT_MS) continue;
      this.#awaitingLinks.delete(key);
      this.#teach(open, 'lead', leadOf(open));
    }
    const counts = this.#counts;
    const saves = this.#saveAt !== Infinity && now >= this.#saveAt;
    if (!saves && Object.keys(counts).length === 0) return;
    this.#counts = {};
    if (saves) this.#saveAt = Infinity;
    const notes = saves ? { [NOTES.model]: this.#model.save(), [NOTES.traps]: this.#traps.save() } : {};
    await this.#store.record({ counts, notes });
  }

  #teach(open: Example, target: Target, outcome: number): void {
    this.#erred(open, this.#model.learn(open.features, target, outcome));
  }

  #erred({ queue }: Example, error: number): void {
    const { lease } = this.#store;
    if (lease.isOpen && queue.kind === 'ready' && this.#jobs.get(queue.job).settings.order === 'value')
      lease.guard(this.#reranker.erred(queue, error));
  }
}
