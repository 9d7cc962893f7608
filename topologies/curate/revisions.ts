import { merge, type Observable } from 'rxjs';
import { isOutage } from '../../backends/clickhouse/engine.ts';
import { OutageRetrier } from '../../backends/outages.ts';
import { lookUp, RECHECKS_A_QUERY } from '../../corpus/curation/rechecks.ts';
import type { Screened } from '../../corpus/curation/screen.ts';
import { joinBatches } from '../../operators/join-batches.ts';
import { ABANDONED, type Batch, mapBatch, tapBatch } from '../../operators/map-batch.ts';
import type { StageContext } from '../../runtime/context.ts';
import type { Input } from '../../runtime/stage.ts';
import type { Recheck } from '../../schemas/records/recheck.ts';
import { topics } from '../../schemas/topics.ts';
import { sleep } from '../../support/wait.ts';

/** As long as the sink gathers rows, so that most documents are stored by the time that they are looked up. */
const GATHER_MS = 2000;
const POLL_MS = 500;
/** A document whose row the warehouse refused never comes. The wait for it is longer while the sink is behind. */
const [WAIT_MS, WAIT_FOR_SINK_MS] = [10_000, 300_000];

/** An outage outlasts the wait for it only when the worker stops, and the next worker then reads these rechecks. */
function abandonIfDown(error: unknown): typeof ABANDONED {
  if (isOutage(error)) return ABANDONED;
  throw error;
}

/** rechecks → the stored documents, to be decided again. They have been screened and scored before. */
export function revisions(
  input: Input,
  { claims, warehouse, bus, jobs, log }: StageContext,
): Observable<Batch<Screened>> {
  let isStopped = false;
  input.stop$.subscribe(() => {
    isStopped = true;
  });

  // An insert waits out an outage by itself, but a query fails, and that must not end the worker.
  const outages = new OutageRetrier({
    server: 'ClickHouse',
    isTransient: (error) => isOutage(error) && !isStopped,
    log,
  });

  async function load(rechecks: Recheck[]): Promise<Screened[] | typeof ABANDONED> {
    const [startedAt, loaded] = [Date.now(), [] as Screened[]];
    const waiting = [...new Map(rechecks.map((recheck) => [recheck.id, recheck])).values()];
    while (waiting.length > 0) {
      const next = waiting.splice(0, RECHECKS_A_QUERY);
      const { found, missing } = await outages.run(() => lookUp(next, claims, warehouse));
      loaded.push(...found);
      if (missing.length === 0) continue;
      if (isStopped) return ABANDONED;
      const waitedMs = Date.now() - startedAt;
      if (waitedMs < WAIT_MS || (waitedMs < WAIT_FOR_SINK_MS && (await bus.lagOn(topics.corpus)) > 0)) {
        waiting.push(...missing);
        await sleep(POLL_MS);
      } else
        log.warn(
          `Some documents are not in the warehouse, so they were not checked for repeats. weir recurate does that.`,
          { ids: missing.map(({ id }) => id) },
        );
    }
    return loaded;
  }

  return input.from(topics.rechecks).pipe(
    joinBatches({ maxWaitMs: GATHER_MS, maxValues: 4 * RECHECKS_A_QUERY, release$: merge(input.drain$, input.full$) }),
    tapBatch((rechecks) => jobs.meet(rechecks)),
    mapBatch((rechecks) => load(rechecks).catch(abandonIfDown)),
  );
}
