import { classOf } from '../../schemas/verdicts.ts';
import type { Funnel } from '../page/wire.ts';
import { inJob, sharedRoute } from '../route.ts';
import { IN_JOB } from './traffic.ts';

export const funnelRoute = sharedRoute(inJob, async ({ crawl: { warehouse } }, { job }): Promise<Funnel> => {
  const [[corpus], verdicts] = await Promise.all([
    warehouse.select<{ documents: number }>(`SELECT count() AS documents FROM corpus WHERE ${IN_JOB}`, { job }),
    warehouse.select<{ verdict: string; urls: number }>(
      `SELECT verdict, count() AS urls FROM verdicts WHERE ${IN_JOB} GROUP BY verdict ORDER BY urls DESC, verdict`,
      { job },
    ),
  ]);
  return {
    documents: corpus?.documents ?? 0,
    verdicts: verdicts.map((row) => ({ ...row, class: classOf(row.verdict) })),
  };
});
