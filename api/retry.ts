import type { Warehouse } from '../backends/warehouse.ts';
import { retried } from '../schemas/records/again.ts';
import type { Link } from '../schemas/records/link.ts';
import { write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import { type Selection, selectionSql } from './selection.ts';
import { type Options, type Session, withSession } from './session.ts';
import { sourcesOf } from './sources.ts';

const PAGE_SIZE = 5000;

export type RetryOptions = Options &
  Selection & {
    /** A `reason` in the table `dead_letters`, such as `timeout` or `http-500`. */
    cause?: string;
    /** Counts the dead letters that would be retried, and changes nothing. */
    dryRun?: boolean;
  };

export interface Retried {
  requeued: number;
  byCause: Record<string, number>;
  /** Dead letters that hold no URL, such as a seed that could not be read. They stay in the table. */
  unusable: number;
}

interface Letter {
  job: string;
  id: string;
  reason: string;
  detail: string;
  link: string;
  failed_at: string;
}

type Choice = Pick<RetryOptions, 'cause' | 'dryRun'> &
  ReturnType<typeof selectionSql> & { only?: (letter: Letter) => boolean };

/** Takes letters out of the view `dead_letters`, until their URLs fail again. */
export const markRequeued = (warehouse: Warehouse, letters: Pick<Letter, 'job' | 'id' | 'failed_at'>[]) =>
  warehouse.insert(
    'dead_letters_rows',
    letters.map(({ job, id, failed_at }) => ({ job, id, failed_at, requeued: true })),
  );

export async function requeue(
  session: Session,
  { where, parameters, cause, dryRun, only = () => true }: Choice,
): Promise<Retried> {
  const { warehouse, records, jobs } = sourcesOf(session);
  await jobs.refresh();
  const now = Date.now();
  const result: Retried = { requeued: 0, byCause: {}, unusable: 0 };
  let after = { job: '', id: '' };
  for (;;) {
    const letters = await warehouse.select<Letter>(
      `SELECT job, id, reason, detail, link, failed_at FROM dead_letters
         WHERE ${where} AND ({cause:String} = '' OR reason = {cause:String})
           AND (job, id) > ({afterJob:String}, {afterId:String}) ORDER BY job, id LIMIT ${PAGE_SIZE}`,
      { ...parameters, cause: cause ?? '', afterJob: after.job, afterId: after.id },
    );
    const last = letters.at(-1);
    if (!last) return result;
    after = last;

    const chosen = letters.filter(only);
    const usable = chosen.filter(({ link }) => link !== '');
    result.requeued += usable.length;
    result.unusable += chosen.length - usable.length;
    for (const { reason } of usable) result.byCause[reason] = (result.byCause[reason] ?? 0) + 1;
    if (dryRun || usable.length === 0) continue;
    // The links are published before their dead letters are marked. If the command dies in between, running it again
    // publishes the same links, which the seen set drops.
    await records.publish(
      usable.map(({ job, link, failed_at }) =>
        write(topics.links, retried({ ...(JSON.parse(link) as Link), round: jobs.get(job).round }, failed_at, now)),
      ),
    );
    await markRequeued(warehouse, usable);
  }
}

/** Puts dead letters back in their queues, with fresh attempts. With no filter it takes all of them. */
export async function retry({ host, cause, dryRun, ...options }: RetryOptions = {}): Promise<Retried> {
  const selection = selectionSql({ job: options.job, host });
  return withSession(options, 'reader', (session) => requeue(session, { ...selection, cause, dryRun }));
}
