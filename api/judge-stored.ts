import type { Claims } from '../backends/claims.ts';
import { withScratchClaims } from '../backends/level/scratch-claims.ts';
import type { Job } from '../jobs/job.ts';
import { startWorker } from '../runtime/worker.ts';
import type { Write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import { graph } from '../topologies/graph.ts';
import { type Change, emptyTally, type Tally } from '../topologies/recurate/change.ts';
import { type PageChoice, storedPagesOf } from '../topologies/recurate/stored-source.ts';
import { recuration } from '../topologies/recurate.ts';
import { sink } from '../topologies/sink.ts';
import { finishCuration } from './finish-curation.ts';
import type { Session } from './session.ts';
import { sourcesOf } from './sources.ts';

const MAX_EXAMPLES = 20;

type Sweep = PageChoice & { signal?: AbortSignal };

/** Judges the chosen pages once. */
async function sweep(
  session: Session,
  job: Job,
  claims: Claims,
  onWrites: (writes: Write[]) => unknown,
  { signal, ...choice }: Sweep,
): Promise<Tally> {
  const { jobs: table, warehouse } = sourcesOf(session);
  await table.refresh();
  const jobs = { get: () => job, meet: async () => {}, forgetList: table.forgetList };
  const tally = emptyTally();
  function onBatch(changes: Change[], writes: Write[]) {
    for (const { kind } of changes) tally[kind]++;
    tally.examples.push(...changes.slice(0, MAX_EXAMPLES - tally.examples.length));
    return onWrites(writes);
  }
  const run = { job, pages: storedPagesOf(warehouse, job.name, choice), goesOn: () => !signal?.aborted, onBatch };
  await recuration(run, { claims, otherJobs: session.backends.claims, jobs, settings: session.settings.worker });
  return tally;
}

/** Nothing may be published, so where the real run asks for rechecks, this one sweeps again with all the claims in place. */
export const rehearseJudging = (session: Session, job: Job, how: Sweep): Promise<Tally> =>
  withScratchClaims(async (claims) => {
    let needsRechecks = false;
    const note = (writes: Write[]) => (needsRechecks ||= writes.some(({ topic }) => topic === topics.rechecks));
    const tally = await sweep(session, job, claims, note, how);
    return needsRechecks ? sweep(session, job, claims, note, how) : tally;
  });

/** Judges pages that a job has stored by its present settings, and sees the outcome into the warehouse. */
export async function judgeStored(session: Session, job: Job, how: Sweep): Promise<Tally> {
  const { records, backends } = session;
  const worker = await startWorker({ graph, ...session, stages: [sink.name] });
  const swept = sweep(session, job, backends.claims, (writes) => records.publish(writes), how);
  const tally = await Promise.race([swept, worker.failure]).finally(() => worker.stop({ drain: true }));
  await finishCuration(session);
  return tally;
}
