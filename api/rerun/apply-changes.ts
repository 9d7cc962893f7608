/** Changed filters are applied to a job's stored texts, and a changed scope or depth to its stored links. */
import { type Linked, type Plan, planReach } from '../../frontier/reach/plan.ts';
import { GraphTooLarge, readLinkGraph } from '../../frontier/reach/read-link-graph.ts';
import { changedSettings, decidesReach, isFilter, NOTHING_TO_APPLY } from '../../jobs/changes.ts';
import { Job } from '../../jobs/job.ts';
import { withRoots } from '../../jobs/roots.ts';
import type { JobRecord } from '../../schemas/records/job.ts';
import { write } from '../../schemas/topic.ts';
import { topics } from '../../schemas/topics.ts';
import { emptyTally, type Tally } from '../../topologies/recurate/change.ts';
import { countDropped } from '../../topologies/recurate/stored-source.ts';
import { storeFetched } from '../finish-curation.ts';
import { publishJob, storedJob } from '../job-records.ts';
import type { Session } from '../session.ts';
import { sourcesOf } from '../sources.ts';

const LINKS_AT_ONCE = 5000;

export interface Applying {
  /** Whether documents may leave the corpus. Otherwise pages are only added. */
  mayWithdraw: boolean;
  /** No stored page is judged. It suits a command that runs no stage. */
  onlyQueues?: boolean;
  /** Every stored page is judged, whatever has changed. */
  judgesAll?: boolean;
  /** The URLs that this command has queued already. Those that it queues now are added. */
  queued?: Set<string>;
  signal?: AbortSignal;
}

export interface Applied {
  /** The job afterwards, with the changes that are still unapplied. */
  record: JobRecord;
  tally: Tally;
  /** Links that were passed over before, and are queued now. */
  queued: number;
  /** Set if the job's links are not all at hand: pages that Weir 0.1.0 read, or too many for this process's memory. */
  unknownLinks?: 'unstored' | 'too-many';
  /** Dropped pages that the changed filters could not judge, since their text is no longer stored. */
  withoutText?: number;
  outOfScope?: Linked;
}

export const needsWalk = ({ reach_changed, unapplied }: JobRecord): boolean =>
  reach_changed || unapplied.some(decidesReach);

/** Walks a job's stored links. A change of `scope` has emptied its roots, so the job comes back with those of its seeds. */
export async function planFor({ backends }: Session, given: Job): Promise<{ job: Job; plan?: Plan }> {
  if (!needsWalk(given.record)) return { job: given };
  try {
    const graph = await readLinkGraph(given, { ...backends, partitions: backends.bus.partitions });
    const seeds = graph.seeds.flatMap(({ url, hops }) => (hops === 0 ? url : []));
    const job = new Job(withRoots(given, seeds));
    return { job, plan: planReach(graph, job, Date.now()) };
  } catch (error) {
    if (error instanceof GraphTooLarge) return { job: given };
    throw error;
  }
}

async function queueMissing({ records }: Session, job: Job, plan: Plan, queued = new Set<string>()): Promise<number> {
  const missing = plan.missing.filter(({ url }) => !queued.has(url));
  for (const { url } of missing) queued.add(url);
  const { reach_changed, unapplied } = job.record;
  const hasDepth = job.settings.maxDepth !== undefined;
  const marks = reach_changed && (unapplied.includes('maxDepth') || (hasDepth && missing.length > 0));
  // The seen set must know what the job has before any new page links to it.
  const links = marks ? [...plan.known, ...missing] : missing;
  for (let at = 0; at < links.length; at += LINKS_AT_ONCE)
    await records.publish(links.slice(at, at + LINKS_AT_ONCE).map((link) => write(topics.links, link)));
  return missing.length;
}

/** Judges the stored pages that leave or come back, or with `judgesAll` every one. */
async function judge(session: Session, job: Job, plan: Plan | undefined, how: Applying): Promise<Tally> {
  const leaving = how.mayWithdraw ? (plan?.leaving.map(({ id }) => id) ?? []) : [];
  const only = how.judgesAll ? undefined : new Set([...leaving, ...(plan?.returning ?? [])]);
  if (how.onlyQueues || only?.size === 0) return emptyTally();
  const { judgeStored } = await import('../judge-stored.ts');
  return judgeStored(session, job, { outside: plan?.outside, only, signal: how.signal });
}

/** Notes on the job's record what has been applied. `job` will not do for that, since it has the live settings in it. */
async function noteApplied(session: Session, job: Job, plan: Plan | undefined, how: Applying): Promise<JobRecord> {
  const { unapplied, roots } = job.record;
  const hasJudged = !how.onlyQueues && !how.signal?.aborted;
  const isAllDone = hasJudged && how.mayWithdraw;
  const hasPagesToMove = plan?.leaving.some(({ isDocument }) => isDocument) || (!hasJudged && plan?.returning.length);
  const isReachDone = isAllDone || !hasPagesToMove;
  const applied = unapplied.filter((setting) => (isFilter(setting) ? isAllDone : decidesReach(setting) && isReachDone));

  const stored = (await storedJob(session, job.name)) ?? job.record;
  if (!plan && applied.length === 0) return stored;
  return publishJob(session, {
    ...stored,
    roots: [...new Set([...roots, ...stored.roots])],
    unapplied: stored.unapplied.filter((setting) => !applied.includes(setting)),
    ...(plan && isReachDone && { out_of_reach: { round: job.round, pages: plan.pagesOutside } }),
    ...(plan?.isEmpty && NOTHING_TO_APPLY),
  });
}

/** Which links are missing for a change. A change of depth alone fetches again the pages whose links it needs. */
function unknownLinksOf({ record }: Job, plan: Plan | undefined): Applied['unknownLinks'] {
  const changed = changedSettings(record).filter(decidesReach);
  if (!plan) return changed.length > 0 ? 'too-many' : undefined;
  return plan.unread > 0 && changed.some((name) => name !== 'maxDepth') ? 'unstored' : undefined;
}

/** Brings what a job has stored and queued into line with its settings. */
export async function applyChanges(session: Session, name: string, how: Applying): Promise<Applied> {
  if (!how.onlyQueues) await storeFetched(session);
  const { jobs, warehouse } = sourcesOf(session);
  await jobs.refresh();
  const { job, plan } = await planFor(session, jobs.get(name));
  const judgesAll = how.judgesAll || (how.mayWithdraw && job.record.unapplied.some(isFilter));
  const tally = await judge(session, job, plan, { ...how, judgesAll });
  const queued = plan ? await queueMissing(session, job, plan, how.queued) : 0;
  return {
    record: await noteApplied(session, job, plan, how),
    tally,
    queued,
    unknownLinks: unknownLinksOf(job, plan),
    withoutText: judgesAll ? (await countDropped(warehouse, name)).withoutText : undefined,
    outOfScope: plan?.outOfScope,
  };
}
