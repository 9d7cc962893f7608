/** What a crawl's summary says besides its figures. It is pure. */
import type { Job } from '../../jobs/job.ts';
import { leavesOf } from '../../jobs/settings-history.ts';
import type { LiveSetting } from '../../schemas/records/steering.ts';
import { counted, formatCount } from '../../support/format.ts';
import { shellWord } from '../../support/shell-word.ts';
import type { Summary } from '../summary.ts';
import { commandFor, exportCommand, type Place } from './commands.ts';

export interface AdviceFacts
  extends Pick<Summary, 'state' | 'ending' | 'documents' | 'verdicts' | 'thisRun' | 'out' | 'whyNothing'> {
  job: Job;
  /** The pages that count against its page limit. */
  pages: number;
  /** One of its seeds that the command did not give. */
  otherSeed?: string;
  /** It has other seeds, and none of the command's own has been fetched. */
  hasOnlyOthers: boolean;
  /** An address for which URLs have failed, since `allowNet` does not cover it. */
  refusedAddress?: string;
  /** The live settings that hold for the job as a whole. */
  live: LiveSetting[];
}

const isSpent = ({ job, pages }: AdviceFacts): boolean => pages >= (job.pageLimit ?? Infinity);

function otherSeedsWarning(facts: AdviceFacts): string | undefined {
  const { job, otherSeed, hasOnlyOthers, out } = facts;
  if (!otherSeed) return undefined;
  const own = 'To crawl these seeds on their own, add --job NEW-NAME to this command, or --fresh to replace the job.';
  if (!hasOnlyOthers)
    return `Job ${job.name} also has earlier seeds, such as ${otherSeed}, and ${out ?? 'its corpus'} has their pages too. ${own}`;
  if (!isSpent(facts)) return "None of this command's seeds has been fetched. weir explain URL says why.";
  return `None of this command's seeds has been fetched: job ${job.name} has used its ${counted(job.settings.maxPages ?? 0, 'page')} on earlier seeds, such as ${otherSeed}. ${own}`;
}

function lowerLimitWarning(place: Place, { job, pages, documents, out }: AdviceFacts): string | undefined {
  const { maxPages = Infinity, revisit } = job.settings;
  if (documents <= maxPages || pages <= (job.pageLimit ?? Infinity) || revisit) return undefined;
  const first = `id IN (SELECT id FROM corpus WHERE job = '${job.name}' ORDER BY fetched_at LIMIT ${maxPages})`;
  const command = exportCommand(place, job.name, out ?? 'corpus.jsonl', `--where "${first}"`);
  return `Job ${job.name} has more documents than maxPages allows now, and a lower limit removes none. For its first ${formatCount(maxPages)}: ${command}`;
}

const unsetCommand = (place: Place, { name, job }: LiveSetting): string =>
  commandFor(place, `unset ${name}${job && ` --job ${job}`}`);

function overruledWarnings(place: Place, { job, live }: AdviceFacts): string[] {
  const given = new Map(leavesOf(place.settings.givenByJob.get(job.name)));
  return live
    .filter(({ name, value }) => given.has(name) && String(given.get(name)) !== String(JSON.parse(value)))
    .map(
      (setting) =>
        `This command's ${setting.name} is overruled by weir set, which made it ${JSON.parse(setting.value)}. To use the command's, run it again after: ${unsetCommand(place, setting)}`,
    );
}

/** Where the result is not what the command asked for. */
export function warningsOn(place: Place, facts: AdviceFacts): string[] {
  const { job, refusedAddress, whyNothing } = facts;
  const allowing = commandFor(place, `crawl --allow-net ${shellWord(refusedAddress ?? '')}`, job.name);
  const refused =
    refusedAddress &&
    !whyNothing &&
    `Some URLs failed because ${refusedAddress} is not a public address. If you mean to crawl it: ${allowing}`;
  return [otherSeedsWarning(facts), lowerLimitWarning(place, facts), refused, overruledWarnings(place, facts)].flatMap(
    (warning) => warning || [],
  );
}

/** The commands that a person is likely to want next, each with what it is for. */
export function nextSteps(place: Place, facts: AdviceFacts): Summary['next'] {
  const { job, state, ending, verdicts, documents, out } = facts;
  const { name, settings } = job;
  const crawl = (flags = '') => commandFor(place, `crawl ${flags}`.trim(), name);
  const higherLimit = isSpent(facts)
    ? `--max-pages ${2 * Math.max(facts.pages, settings.maxPages ?? 0)}`
    : `--max-pages-per-host ${2 * (settings.maxPagesPerHost ?? 0)}`;
  const unsetting = facts.live.flatMap((live) => (live.name.startsWith('maxPages') ? unsetCommand(place, live) : []));
  const steps: [unknown, string, string][] = [
    [state === 'limited', 'fetch more', [...unsetting, crawl(higherLimit)].join(' && ')],
    [state === 'paused', 'go on', `${commandFor(place, `jobs resume ${name}`)} && ${crawl()}`],
    [ending !== 'done' && !['limited', 'paused'].includes(state), 'go on', crawl()],
    [verdicts.failed, 'try the failed URLs again', `${commandFor(place, `retry --job ${name}`)} && ${crawl()}`],
    [documents > 0 && !out, 'write the corpus to a file', exportCommand(place, name, 'corpus.jsonl')],
    [true, 'see why a page is missing', commandFor(place, 'explain URL', name)],
  ];
  return facts.whyNothing ? [] : steps.flatMap(([applies, purpose, command]) => (applies ? { purpose, command } : []));
}
