import { exhaustMap, finalize, ignoreElements, merge, takeUntil, tap } from 'rxjs';
import { LagGate } from '../control/lag-gate.ts';
import { WorkerHealth } from '../control/worker-health.ts';
import { EGRESS_TABLES, EGRESS_WRITES, openEgress } from '../egress/open-egress.ts';
import { classify } from '../fetch/classify.ts';
import { decide } from '../fetch/decide.ts';
import { fetchWith } from '../fetch/fetch.ts';
import { Fetchers } from '../fetch/fetchers/fetchers.ts';
import { RenderStep } from '../fetch/render.ts';
import { FETCH_WRITES, writesOf } from '../fetch/writes.ts';
import { admitLinks } from '../frontier/admit-links.ts';
import { CrawlFrontier } from '../frontier/crawl-frontier.ts';
import { FORECAST_TICK_MS, warnOfLongJobs } from '../frontier/forecast.ts';
import { tapBatch, toWrites } from '../operators/map-batch.ts';
import type { Stage } from '../runtime/stage.ts';
import { topics } from '../schemas/topics.ts';

const LIMITS_TICK_MS = 200;

/** Queues links in the frontier, and fetches each when its host's pace allows. */
export const crawl: Stage = {
  name: 'crawl',
  reads: [topics.links, topics.verdicts],
  writes: [...FETCH_WRITES, ...EGRESS_WRITES, topics.origins, topics.milestones, topics.renders],
  tables: [topics.rates, ...EGRESS_TABLES],
  takesNewWork: true,
  // While it is admitted, a link takes over ten times its bytes.
  readAheadShare: 1 / 4,
  async build(input, { frontier: store, bus, jobs, settings, log, workerId, createHttp, mayFetch }) {
    const { partitions } = bus;
    const egress = await openEgress(input, { settings, jobs, log, workerId, partitions });
    const http = createHttp();
    const fetchers = new Fetchers({ http, settings, log });
    const health = new WorkerHealth({ settings, log });
    const lag = new LagGate({ bus, settings, log });
    const mayDispatch = (now: number) => mayFetch() && lag.isOpen(now) && health.admits(now);
    const frontier = new CrawlFrontier({ store, partitions, jobs, settings, log, egress, mayDispatch });
    const renderStep = new RenderStep({ frontier, settings, workerId, log });

    const admitted$ = input.from(topics.links).pipe(admitLinks(frontier, jobs));

    const fetched$ = frontier.due$.pipe(
      fetchWith(fetchers, health),
      classify(health),
      decide(settings.control),
      renderStep.orElse((decided) => {
        const settle = frontier.release(decided);
        return { writes: writesOf(decided, workerId), receipts: [settle] };
      }),
    );

    const overtaken$ = input.every(LIMITS_TICK_MS).pipe(exhaustMap(() => frontier.answerOvertaken()));

    const learnt$ = input.from(topics.verdicts).pipe(
      tapBatch((verdicts, partition) => frontier.learn(verdicts, partition)),
      toWrites(),
    );

    const steering$ = merge(
      input.assignment$.pipe(
        tap((held) => frontier.assign(held)),
        finalize(() => frontier.stop()),
      ),
      input.table(topics.rates).change$.pipe(tap(({ key, value }) => frontier.setRate(key, value))),
      jobs.change$.pipe(
        tap(() => frontier.wakeAll()),
        takeUntil(input.stop$),
      ),
      input.every(FORECAST_TICK_MS).pipe(warnOfLongJobs(frontier, { jobs, settings, log })),
    ).pipe(ignoreElements());

    return {
      output$: merge(admitted$, fetched$, overtaken$, learnt$, steering$, egress.output$),
      load: () => frontier.load(Date.now()),
      close: () => frontier.close().then(() => Promise.all([renderStep.close(), fetchers.close(), http.close()])),
    };
  },
};
