import { liveWorkers } from '../runtime/heartbeat.ts';
import { readLags } from '../runtime/progress.ts';
import { startWorker } from '../runtime/worker.ts';
import { topics } from '../schemas/topics.ts';
import { curate } from '../topologies/curate.ts';
import { graph } from '../topologies/graph.ts';
import { sink } from '../topologies/sink.ts';
import type { Session } from './session.ts';

/** Sees what waits for the curate stage into the warehouse, unless other workers are there to do it. */
export async function finishCuration(session: Session): Promise<void> {
  const { records } = session;
  const stages = [curate.name, sink.name];
  const edges = graph.edges.filter(({ stage, topic }) => stage === curate.name || topic === 'corpus');
  while ((await readLags(records, edges)).some(({ lag }) => lag > 0)) {
    if ((await liveWorkers(records, Date.now())).some((worker) => worker.stages.includes(curate.name))) return;
    const worker = await startWorker({ graph, ...session, stages });
    await Promise.race([worker.stop({ drain: true }), worker.failure]);
  }
}

/** Sees all that an earlier run fetched into the warehouse, if that run was killed before it could. A fleet does so itself. */
export async function storeFetched(session: Session): Promise<void> {
  const stages = graph.downstreamOf(topics.pages).map(({ name }) => name);
  const edges = [...graph.workEdges, ...graph.resultEdges].filter(({ stage }) => stages.includes(stage));
  if ((await readLags(session.records, edges)).every(({ lag }) => lag === 0)) return;
  if (!session.backends.embedded && (await liveWorkers(session.records, Date.now())).length > 0) return;
  const worker = await startWorker({ graph, ...session, stages });
  await Promise.race([worker.stop({ drain: true }), worker.failure]);
  await finishCuration(session);
}
