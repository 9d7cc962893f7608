/**
 * The answers that only the frontier can give to a seed: that its URL was seen before, or lies beyond a page limit.
 *
 * A seed that is queued leaves a mark in the seen set, in the same write. So when its link is read again after a crash,
 * the mark tells it from another seed for the same URL.
 *
 * A seed beyond a limit stays queued among the links, since the limit may be raised. It is answered when it arrives,
 * or else by a scan of the queues once the limit is reached. Two counters spare that scan whenever they can: how many
 * seeds are queued, and how many were queued without an answer since the last scan.
 */
import { hash } from 'node:crypto';
import type { QueueName } from '../backends/frontier.ts';
import type { Job, JobBook } from '../jobs/job.ts';
import type { Output } from '../operators/map-batch.ts';
import { counters } from '../schemas/counters.ts';
import { again } from '../schemas/records/again.ts';
import type { Link } from '../schemas/records/link.ts';
import type { Write } from '../schemas/topic.ts';
import { type Answer, answerTo } from '../seeds/answers.ts';
import { hostOf } from '../support/hosts.ts';
import { decodeQueued } from './queues/entry-codec.ts';
import type { PartitionStore } from './queues/partition-store.ts';
import { isFirstFetch, readGroup } from './queues/queue-kinds.ts';

const ENTRIES_AT_ONCE = 500;
const QUEUES_AT_ONCE = 32;
const ANSWERS_AT_ONCE = 2000;

const fingerprintOf = (text: string): bigint => hash('sha256', text, 'buffer').readBigInt64BE();

/** Each hop of a seed's redirects is queued on its own, and so has a mark of its own. */
export const queuedMarkOf = ({ seed_ref, hops, url }: Link): bigint =>
  fingerprintOf(`queued-seed ${seed_ref?.id} ${hops} ${url}`);

const answeredMarkOf = ({ seed_ref }: Link): bigint => fingerprintOf(`answered-seed ${seed_ref?.id}`);

function answerToSeen(link: Link): Answer {
  if (link.again === again.returned)
    return { outcome: 'failed', reason: 'too-many-redirects', detail: 'the redirects go round in a circle' };
  const detail = link.hops > 0 ? 'the job has seen the URL that it redirects to' : 'the job has seen the URL';
  return { outcome: 'seen', reason: 'seen', detail };
}

const beyond = (limit: 'maxPages' | 'maxPagesPerHost'): Answer => ({
  outcome: 'dropped',
  reason: 'page-limit',
  detail: `the job has reached ${limit}`,
});

interface Limits {
  isSpent(job: Job): boolean;
  isSpentOn(host: string, job: Job): boolean;
  /** Keeps `isSpent` up to date for a job that may never ask for a page here. */
  watch(job: Job): void;
}

/** One partition's seeds. */
export class QueuedSeeds {
  readonly #store: PartitionStore;
  readonly #jobs: JobBook;
  readonly #limits: Limits;
  /** The queues of hosts that have reached `maxPagesPerHost`, with the limit under which each was last scanned. */
  readonly #scannedAt = new WeakMap<QueueName, number | undefined>();
  readonly #parked = new Map<QueueName, Job>();

  constructor(store: PartitionStore, jobs: JobBook, limits: Limits) {
    this.#store = store;
    this.#jobs = jobs;
    this.#limits = limits;
  }

  /** Takes note of the seeds among some links, of which `admitted` have just been queued. Gives the answers that are due. */
  async arrived(seeds: Link[], admitted: Set<Link>, now: number): Promise<Write[]> {
    const refused = seeds.filter((link) => !admitted.has(link));
    const wasQueued = refused.length > 0 ? await this.#store.hasSeen(refused.map(queuedMarkOf)) : [];
    const seen = new Set(refused.filter((_, index) => !wasQueued[index]));
    const answers = [...seen].flatMap((link) => answerTo(link, answerToSeen(link), now));
    const counts: Record<string, number> = {};
    const count = (name: string) => {
      counts[name] = (counts[name] ?? 0) + 1;
    };
    // A replayed seed is counted again, since the crash may have come before its count. Too many only costs a scan.
    for (const link of seeds.filter((seed) => !seen.has(seed))) {
      const answer = admitted.has(link) ? this.#limitOn(link) : undefined;
      count(counters.seeds(link.job));
      if (answer) answers.push(...answerTo(link, answer, now));
      else count(counters.unanswered(link.job));
    }
    await this.#store.record({ counts });
    return answers;
  }

  /** Whether the seeds in the queue of a host that has reached its limit have their answers. If not, they will get them. */
  areAnsweredIn(queue: QueueName, job: Job): boolean {
    if (!this.#mayHaveSeeds(job) || this.#scannedAt.get(queue) === job.settings.maxPagesPerHost) return true;
    this.#parked.set(queue, job);
    return false;
  }

  /** Answers the seeds that a limit has overtaken. It goes on after each output once that is published. */
  async *answerOvertaken(): AsyncGenerator<Output> {
    for (const job of this.#spentJobs()) {
      const name = counters.unanswered(job.name);
      const unanswered = this.#store.counters[name] ?? 0;
      const isOwn = ({ group }: QueueName) => readGroup(group).job === job.name && isFirstFetch(readGroup(group).kind);
      if (this.#mayHaveSeeds(job)) yield* this.#scan((await this.#store.queues()).filter(isOwn), beyond('maxPages'));
      if (this.#store.lease.isOpen) await this.#store.record({ counts: { [name]: -unanswered } });
    }
    const parked = [...this.#parked];
    if (parked.length > 0) yield* this.#scan([...this.#parked.keys()], beyond('maxPagesPerHost'));
    for (const [queue, job] of parked) {
      if (this.#store.lease.isOpen) this.#scannedAt.set(queue, job.settings.maxPagesPerHost);
      this.#parked.delete(queue);
    }
  }

  #limitOn({ job: name, url }: Link): Answer | undefined {
    const job = this.#jobs.get(name);
    if (this.#limits.isSpent(job)) return beyond('maxPages');
    return this.#limits.isSpentOn(hostOf(url), job) ? beyond('maxPagesPerHost') : undefined;
  }

  #mayHaveSeeds({ name }: Job): boolean {
    return Boolean(this.#store.counters[counters.seeds(name)]);
  }

  #spentJobs(): Job[] {
    const prefix = counters.unanswered('');
    const jobs = Object.entries(this.#store.counters)
      .filter(([name, count]) => count !== 0 && name.startsWith(prefix))
      .map(([name]) => this.#jobs.get(name.slice(prefix.length)))
      .filter(({ settings }) => settings.maxPages !== undefined);
    for (const job of jobs) this.#limits.watch(job);
    return jobs.filter((job) => this.#limits.isSpent(job));
  }

  async *#scan(queues: QueueName[], answer: Answer): AsyncGenerator<Output> {
    const cursors = queues.map((queue) => ({ queue, after: -1 }));
    const found: Link[] = [];
    this.#store.isScanned = true;
    try {
      while (cursors.length > 0 && this.#store.lease.isOpen) {
        const reads = cursors.splice(-QUEUES_AT_ONCE).map(async ({ queue, after }) => {
          const entries = await this.#store.peek(queue, ENTRIES_AT_ONCE, after);
          const last = entries[ENTRIES_AT_ONCE - 1];
          if (last) cursors.push({ queue, after: last.order });
          found.push(...entries.map(({ payload }) => decodeQueued(payload).link).filter((link) => link.seed_ref));
        });
        await Promise.all(reads);
        if (found.length >= ANSWERS_AT_ONCE || cursors.length === 0) yield* this.#answer(found.splice(0), answer);
      }
    } finally {
      this.#store.isScanned = false;
    }
  }

  /** The next owner of the partition scans again, and the marks keep it from repeating these answers. */
  async *#answer(seeds: Link[], answer: Answer): AsyncGenerator<Output> {
    const seen = seeds.map(answeredMarkOf);
    const wasAnswered = seeds.length > 0 ? await this.#store.hasSeen(seen) : [];
    const writes = seeds.flatMap((link, index) => (wasAnswered[index] ? [] : answerTo(link, answer, Date.now())));
    if (writes.length === 0) return;
    let receipt = () => {};
    const published = new Promise<void>((resolve) => {
      receipt = resolve;
    });
    yield { writes, receipts: [receipt] };
    await published;
    if (this.#store.lease.isOpen) await this.#store.record({ seen });
  }
}
