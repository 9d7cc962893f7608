import type { Command } from 'commander';
import type { JobStatus } from '../../api/jobs.ts';
import { formatDuration } from '../../support/format.ts';
import { counted, formatTable } from '../format.ts';
import { type Flags, optionsFrom, withCommonOptions } from '../options.ts';
import { print, terminal } from '../terminal.ts';
import { jobSettingsCommands } from './job-settings.ts';

const CHANGES = [
  ['pause', 'pauseJob', 'stop fetching for a job; its URLs stay queued', 'Paused'],
  ['resume', 'resumeJob', 'go on with a paused job', 'Resumed'],
  ['remove', 'removeJob', "drop a job's queued URLs and its schedule; its documents stay", 'Removed'],
] as const;

/** Over fewer pages, the AUC says more about chance than about the order of the crawl. */
const PAGES_FOR_AUC = 100;

const describe = (jobs: JobStatus[]): string =>
  formatTable(
    ['JOB', 'STATE', 'WEIGHT', 'FETCHED', 'QUEUED', 'AUC', 'COMPLETION', 'NEXT RUN', 'AT LEAST'],
    jobs.map(({ job, state, weight, fetched, queued, retrying, auc, completion, nextRun, estimate }) => [
      job,
      state,
      String(weight),
      fetched,
      queued + retrying,
      (fetched >= PAGES_FOR_AUC && auc?.toFixed(2)) || '-',
      completion === null ? '-' : `${(completion * 100).toFixed(1)}%`,
      nextRun?.replace('.000', '') ?? '-',
      estimate ? `${formatDuration(estimate.seconds)} (${estimate.host})` : '-',
    ]),
  );

async function runList({ json, ...flags }: Flags): Promise<void> {
  const options = await optionsFrom(flags);
  const jobs = await (await import('../../api/jobs.ts')).listJobs(options);
  if (json) print(JSON.stringify(jobs));
  else if (jobs.length > 0) print(describe(jobs));
  else terminal.log.info('There are no jobs. Start one with weir crawl or weir seed.');
}

async function runRound(name: string, flags: Flags): Promise<void> {
  const options = await optionsFrom(flags);
  const seeds = await (await import('../../api/jobs.ts')).runJob(name, options);
  terminal.log.info(
    `Started a round of job ${name} from ${counted(seeds, 'seed')}. With no worker, weir crawl --job ${name} fetches it.`,
  );
}

export function jobsCommand(program: Command): void {
  const jobs = program
    .command('jobs')
    .description('list jobs, show and change their settings, and run, pause or remove them');
  withCommonOptions(jobs.command('list', { isDefault: true }))
    .description('list the jobs')
    .option('--json', 'print one JSON array')
    .action(runList);
  jobSettingsCommands(jobs);
  withCommonOptions(jobs.command('run <job>'))
    .description('start a round now, from the seeds that the job has had')
    .action(runRound);
  for (const [verb, change, description, done] of CHANGES) {
    withCommonOptions(jobs.command(verb))
      .description(description)
      .argument('<job>')
      .action(async (name: string, flags: Flags) => {
        const options = await optionsFrom(flags);
        await (await import('../../api/jobs.ts'))[change](name, options);
        terminal.log.info(`${done} job ${name}.`);
      });
  }
}
