import type { Command } from 'commander';
import type { Status } from '../../api/status.ts';
import { describeFailing, describeTimeLeft } from '../../runtime/account.ts';
import { printable } from '../../support/plain-text.ts';
import { counted, formatTable } from '../format.ts';
import { type Flags, optionsFrom, withCommonOptions } from '../options.ts';
import { print } from '../terminal.ts';

const NAMED_HOSTS = 10;

function describeAccount({ account, documents, workers }: Status): string {
  const { headline, advice, timeLeft, failing, at } = account;
  const lines = [
    `${headline}.`,
    `${counted(documents, 'document')} in the corpus, ${counted(workers.length, 'worker')} running${timeLeft ? `, ${describeTimeLeft(timeLeft)}` : ''}.`,
    advice,
    ...failing.slice(0, NAMED_HOSTS).map((host) => describeFailing(host, at)),
    failing.length > NAMED_HOSTS && `${failing.length - NAMED_HOSTS} more are failing.`,
  ];
  return lines.flatMap((line) => (line ? printable(line) : [])).join('\n');
}

function describe(status: Status): string {
  const { account, jobs, lags, workers, hosts } = status;
  const behind = lags.filter(({ lag }) => lag > 0);
  return [
    describeAccount(status),
    jobs.length > 0 &&
      formatTable(
        ['JOB', 'STATE', 'FETCHED', 'FAILED', 'QUEUED', 'RETRYING', 'REVISITING'],
        jobs.map((job) => [
          job.job,
          account.jobStates[job.job] ?? job.state,
          job.fetched,
          job.failed,
          job.queued,
          job.retrying,
          job.revisiting,
        ]),
      ),
    behind.length > 0 &&
      formatTable(
        ['STAGE', 'TOPIC', 'LAG'],
        behind.map(({ stage, topic, lag }) => [stage, topic, lag]),
      ),
    workers.length > 0 &&
      formatTable(
        ['WORKER', 'PARTITIONS', 'HOSTS', 'OPEN', 'CPU %', 'MB', 'STAGES'],
        workers.map((w) => [
          w.worker,
          w.partitions.length,
          w.active_hosts,
          w.open_requests,
          w.cpu_cores * 100,
          w.memory_mb,
          w.stages.join(' '),
        ]),
      ),
    hosts &&
      formatTable(
        ['HOST', 'QUEUED', 'REQUESTS', 'ERRORS', 'MEDIAN MS'],
        hosts.map((host) => [host.host, host.queued, host.requests, host.errors, host.medianLatencyMs]),
      ),
  ]
    .filter(Boolean)
    .join('\n\n');
}

async function runStatus({ json, hosts, wait, ...flags }: Flags): Promise<void> {
  const options = await optionsFrom(flags);
  const { status } = await import('../../api/status.ts');
  const report = await status({ ...options, byHost: Boolean(hosts), wait: Boolean(wait) });
  print(json ? JSON.stringify(report) : describe(report));
}

export function statusCommand(program: Command): void {
  withCommonOptions(program.command('status'))
    .description('say how far the crawl is, and what it waits for')
    .option('--json', 'print one JSON object')
    .option('--hosts', 'add the busiest hosts')
    .option('--wait', 'return only when the crawl is done')
    .option(
      '--job <name>',
      'give the state of this job alone, and with --wait return when it has nothing left to fetch for now',
    )
    .action(runStatus);
}
