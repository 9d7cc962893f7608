import type { JobProgress } from '../runtime/progress.ts';
import { again } from '../schemas/records/again.ts';
import type { Link } from '../schemas/records/link.ts';
import { write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import { counted } from '../support/format.ts';
import { createAddressGuard } from '../web/http/address-guard.ts';
import { markRequeued, requeue } from './retry.ts';
import { selectionSql } from './selection.ts';
import type { Session } from './session.ts';

const MAX_SEEDS = 100_000;

/** The address guard ends a refusal with the flag that would lift it. */
const addressIn = (detail: string): string | undefined => /--allow-net (\S+)$/.exec(detail)?.[1];

/**
 * A job that has fetched nothing most likely met a wrong setting or a dead network. Whoever mends that and runs the
 * same command expects its seeds to be tried again, though they have been seen.
 */
async function retrySeeds({ backends, records }: Session, job: string): Promise<void> {
  const letters = await backends.warehouse.select<Record<'job' | 'id' | 'link' | 'failed_at', string>>(
    `SELECT job, id, link, failed_at FROM dead_letters WHERE job = {job:String} AND link != '' LIMIT ${MAX_SEEDS}`,
    { job },
  );
  await records.publish(
    letters.map(({ link, failed_at }) =>
      write(topics.links, { ...(JSON.parse(link) as Link), again: again.reseed(failed_at) }),
    ),
  );
  if (letters.length > 0) await markRequeued(backends.warehouse, letters);
}

/** A run that lacked `allowNet` has failed the URLs that it covers, though nothing is wrong with them. */
async function retryAllowed(session: Session, job: string): Promise<void> {
  const { allowNet } = session.settings.worker;
  if (allowNet.length === 0) return;
  const guard = createAddressGuard(allowNet);
  const { requeued } = await requeue(session, {
    ...selectionSql({ job }),
    cause: 'address-refused',
    only: ({ detail }) => !guard.refusalOfAddress(addressIn(detail) ?? ''),
  });
  if (requeued > 0) session.log.info(`Queued again: ${counted(requeued, 'URL')} that failed for want of --allow-net.`);
}

/**
 * An address for which a job's URLs have failed, since `allowNet` did not cover it. Only a host that the job has crawled
 * before counts, so that no page can get the user advised to open the guard.
 */
export async function refusedAddressOf({ backends }: Session, job: string): Promise<string | undefined> {
  const [letter] = await backends.warehouse.select<{ detail: string }>(
    `SELECT detail FROM dead_letters WHERE job = {job:String} AND reason = 'address-refused'
       AND host IN (SELECT host FROM corpus WHERE job = {job:String}) LIMIT 1`,
    { job },
  );
  return letter && addressIn(letter.detail);
}

/** Queues again what failed for a cause that the user has likely mended since. */
export async function retryMended(session: Session, { job, fetched, failed }: JobProgress): Promise<void> {
  if (failed > 0) await (fetched > 0 ? retryAllowed : retrySeeds)(session, job);
}
