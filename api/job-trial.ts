import { withTrial } from '../jobs/trials.ts';
import type { JobRecord } from '../schemas/records/job.ts';
import { checkSettings } from '../schemas/settings/check.ts';
import { duration, section } from '../schemas/settings/kinds.ts';
import { UsageError } from '../support/errors.ts';
import { hostOf } from '../support/hosts.ts';
import type { Session } from './session.ts';

export interface TrialOptions {
  /** The share of each job's hosts that get its change first: a number such as 0.1, or text such as `10%`. */
  try?: number | string;
  /** How long a trial must have done no harm before its change holds for all hosts. Default `1h`. */
  for?: number | string;
}

export interface TrialTerms {
  share: number;
  durationMs: number;
}

/** Enough to deal the share out evenly. */
const MAX_KNOWN_HOSTS = 500;

/** Undefined if no trial is asked for. */
export function trialTermsOf({ try: given, for: time }: TrialOptions): TrialTerms | undefined {
  if (given === undefined) {
    if (time !== undefined) throw new UsageError('--for is the length of a trial, so it needs --try');
    return undefined;
  }
  const [, percent] = /^(.*)%$/.exec(String(given).trim()) ?? [];
  const share = percent === undefined ? Number(given) : Number(percent) / 100;
  if (!(share > 0 && share <= 1)) throw new UsageError(`--try: expected a share of hosts such as 10%, got "${given}"`);
  const checked = checkSettings(section({ for: duration() }), { for: time ?? '1h' }, 'weir jobs apply');
  return { share, durationMs: checked.for };
}

async function knownHosts({ backends }: Session, { name, roots }: JobRecord): Promise<string[]> {
  const rows = await backends.warehouse.select<{ host: string }>(
    `SELECT DISTINCT host FROM origins_rows WHERE job = {name:String} LIMIT ${MAX_KNOWN_HOSTS}`,
    { name },
  );
  // A job that has yet to run has only its seeds' sites.
  const seeded = roots.slice(0, MAX_KNOWN_HOSTS).map((root) => hostOf(`https://${root}`));
  return [...new Set(rows.length > 0 ? rows.map(({ host }) => host) : seeded)];
}

/** The stored job, with `settings` on trial. */
export async function onTrial(
  session: Session,
  stored: JobRecord | undefined,
  { name, settings }: JobRecord,
  terms: TrialTerms,
): Promise<JobRecord> {
  if (!stored || stored.removed || stored.lacks_settings)
    throw new UsageError(`job ${name} has no settings yet to try a change against: apply it without --try`);
  return withTrial(stored, { ...terms, settings, hosts: await knownHosts(session, stored) }, Date.now());
}
