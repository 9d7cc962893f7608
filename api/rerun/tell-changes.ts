/** What a command says of a job's settings: which changed, which stay, and which its stored pages do not follow. */
import { changedSettings, needsFetching } from '../../jobs/changes.ts';
import { changesBetween, leavesOf, withoutSecrets } from '../../jobs/settings-history.ts';
import type { JobRecord } from '../../schemas/records/job.ts';
import { jobFields } from '../../schemas/settings/job.ts';
import { counted } from '../../support/format.ts';
import type { Session } from '../session.ts';
import type { Applied } from './apply-changes.ts';
import { recurateCommand, refetchCommand, stepFlags } from './commands.ts';
import { stepsLeftOut } from './last-crawl.ts';

const MAX_NAMED = 8;

function shown(value: unknown): string {
  if (value === undefined) return '(default)';
  return typeof value === 'string' ? String(withoutSecrets(value)) : JSON.stringify(withoutSecrets(value));
}

const listed = (all: string[]): string =>
  all.slice(0, MAX_NAMED).join(', ') + (all.length > MAX_NAMED ? `, and ${all.length - MAX_NAMED} more` : '');

/** What a command leaves out is easily taken for unset, so it is named. `ofProcess` holds those of its last crawl. */
export function tellOfKeptSettings({ settings, log }: Session, job: JobRecord, ofProcess: object = {}): void {
  const mentioned = new Set(leavesOf(settings.givenByJob.get(job.name)).map(([setting]) => setting));
  const kept = [...leavesOf(ofProcess), ...leavesOf(JSON.parse(job.settings))]
    .filter(([setting]) => !mentioned.has(setting) && setting !== 'poolRequired')
    .map(([setting, value]) => `${setting} ${shown(value)}`);
  if (kept.length > 0) log.info(`Job ${job.name} keeps its earlier settings: ${listed(kept)}. --reset drops them.`);
}

export function tellOfChanges({ log }: Session, before: JobRecord, after: JobRecord): void {
  const changes = changesBetween(before.settings, after.settings);
  const told = changes.map(({ name, from, to }) => `${name} from ${shown(from)} to ${shown(to)}`);
  if (told.length > 0) log.info(`Changed: ${listed(told)}.`);
}

/** Names the changes that cannot be applied to a stored text. What has been masked in one is lost. */
export function laterChangesWarning(session: Session, before: JobRecord, after: JobRecord): string[] {
  const masksLess = (from: unknown, to: unknown) =>
    jobFields.mask.parse(from).some((kind) => !jobFields.mask.parse(to).includes(kind));
  const names = changesBetween(before.settings, after.settings)
    .filter(({ name, from, to }) => needsFetching(name) || (name === 'mask' && masksLess(from, to)))
    .map(({ name }) => name);
  if (names.length === 0) return [];
  return [
    `The change to ${listed(names)} holds only for pages that are fetched from now on. To fetch the others again: ${refetchCommand(session, after.name)}`,
  ];
}

export function unappliedWarning(session: Session, job: JobRecord, out?: string): string[] {
  const names = changedSettings(job);
  if (names.length === 0) return [];
  const command = recurateCommand(session, job, out);
  return [
    `The change to ${listed(names)} has not been applied to the documents that job ${job.name} has already. To apply it, with no fetching: ${command}`,
  ];
}

/** Steps are the one setting that does not stay, since no stored record may make Weir run code. */
export function stepsLeftOutWarning(session: Session, job: JobRecord): string[] {
  const flags = stepFlags(stepsLeftOut(session, job));
  if (!flags) return [];
  return [
    `Job ${job.name} was last run with ${flags}. Weir runs only the steps that a command names, so this run's pages have had none. To put them through: ${recurateCommand(session, job)}. --reset forgets the steps.`,
  ];
}

/** Says what the stored links and texts were not enough for. */
export function gapWarnings(session: Session, job: string, { unknownLinks, withoutText }: Applied): string[] {
  const causes = {
    unstored: 'the links of some of its pages are not stored',
    'too-many': "its stored links do not fit in this process's memory",
  };
  return [
    unknownLinks && `The new scope or depth of job ${job} cannot be applied in full, since ${causes[unknownLinks]}.`,
    withoutText &&
      `The new filters cannot be applied to ${counted(withoutText, 'dropped page')} whose text is no longer stored.`,
  ].flatMap((gap) => (gap ? `${gap} To fetch the job's pages again: ${refetchCommand(session, job)}` : []));
}
