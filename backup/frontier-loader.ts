import type { Changes, Frontier, Lease } from '../backends/frontier.ts';
import type { Warehouse } from '../backends/warehouse.ts';
import { splitFingerprints } from '../corpus/duplicates/fingerprints.ts';
import { NOTE_MERGERS } from '../frontier/ranking/notes.ts';
import { hostNoteName } from '../frontier/scheduler/host-note.ts';
import type { JobBook } from '../jobs/job.ts';
import { counters } from '../schemas/counters.ts';
import { hostOf } from '../support/hosts.ts';
import type { Content } from './blocks.ts';
import type { Repartition } from './repartition.ts';
import type { SeenRouter } from './seen-router.ts';

const HOST_NOTE = hostNoteName('');
/** Each partition's owner counts these anew from its own hosts. */
const RECOUNTED = /^(parked|held)\//;
/** Each partition goes by its own count of these, and one that is too high does no harm. */
const SEED_COUNT = /^(seeds|unanswered)\//;
const PAGE_TALLY = /^pages\//;

type Gathered = Required<Pick<Changes, 'put' | 'seen' | 'notes' | 'counts'>>;

/** Deals a backup's frontier out to the partitions of an empty one. */
export class FrontierLoader {
  readonly #frontier: Frontier;
  readonly #leases: Lease[];
  readonly #plan: Repartition;
  readonly #router: SeenRouter;
  readonly #gathered = new Map<number, Gathered>();
  /** The rankers' notes, by family and name, as merged so far. */
  readonly #learnt = new Map<number, Record<string, string>>();
  #sequence = 0;

  constructor(frontier: Frontier, leases: Lease[], plan: Repartition, router: SeenRouter) {
    this.#frontier = frontier;
    this.#leases = leases;
    this.#plan = plan;
    this.#router = router;
  }

  async load({ partition, counts, notes, seen, entries }: Content<'frontier'>): Promise<void> {
    const plan = this.#plan;
    for (const [name, count] of Object.entries(counts)) this.#count(partition, name, count);
    for (const [name, note] of Object.entries(notes)) this.#note(partition, name, note);
    for (const entry of entries) this.#for(plan.partitionOfHost(hostOf(entry.origin))).put.push(entry);
    if (plan.spread === 1) this.#for(plan.targetOf(partition)).seen = splitFingerprints(seen);
    else await this.#router.add(partition, splitFingerprints(seen));
    await this.#write();
  }

  /** Stores what depends on all the blocks. The tables and the jobs must be restored by now. */
  async finish(warehouse: Warehouse, jobs: JobBook): Promise<void> {
    if (this.#plan.spread > 1) {
      for await (const placed of this.#router.place(warehouse, jobs)) {
        for (const [partition, fingerprint] of placed) this.#for(partition).seen.push(fingerprint);
        await this.#write();
      }
    }
    for (const lease of this.#leases) {
      // Orders are unique in a queue, so every partition numbers on from the highest.
      const counts = { [counters.sequence]: this.#sequence };
      await this.#frontier.apply(lease, { counts, notes: this.#learnt.get(this.#plan.familyOf(lease.partition)) });
      // Without its share, other partitions could be granted these pages of `maxPages` again.
      for (const [name, count] of Object.entries(await this.#frontier.counters(lease.partition)))
        if (PAGE_TALLY.test(name)) await this.#frontier.share(lease, name, count, Number.MAX_SAFE_INTEGER);
    }
  }

  /** Of most counters only the sum matters, so any one partition may have them. */
  #count(source: number, name: string, count: number): void {
    if (name === counters.sequence) this.#sequence = Math.max(this.#sequence, count);
    else if (SEED_COUNT.test(name))
      for (const target of this.#plan.targetsOf(source)) this.#for(target).counts[name] = count;
    else if (this.#plan.spread === 1 || !RECOUNTED.test(name))
      this.#for(this.#plan.targetOf(source)).counts[name] = count;
  }

  #note(source: number, name: string, note: string): void {
    const plan = this.#plan;
    const merge = NOTE_MERGERS.get(name);
    if (merge) {
      const learnt = this.#learnt.get(plan.familyOf(source)) ?? {};
      learnt[name] = learnt[name] ? merge(learnt[name], note) : note;
      this.#learnt.set(plan.familyOf(source), learnt);
    } else if (name.startsWith(HOST_NOTE))
      this.#for(plan.partitionOfHost(name.slice(HOST_NOTE.length))).notes[name] = note;
    else for (const target of plan.targetsOf(source)) this.#for(target).notes[name] = note;
  }

  #for(partition: number): Gathered {
    const gathered = this.#gathered.get(partition) ?? { put: [], seen: [], notes: {}, counts: {} };
    this.#gathered.set(partition, gathered);
    return gathered;
  }

  async #write(): Promise<void> {
    const writes = Array.from(this.#gathered, async ([partition, changes]) => {
      const lease = this.#leases[partition] as Lease;
      // An admission waits while the queues' tails are far behind on their way to the warehouse.
      if (changes.put.length > 0) await this.#frontier.admit(lease, []);
      await this.#frontier.apply(lease, changes);
    });
    this.#gathered.clear();
    await Promise.all(writes);
  }
}
