import type { Command } from 'commander';
import type { Options } from '../api/session.ts';
import { terminal } from './terminal.ts';

/** Flags have no defaults of their own, so that only what was typed overrides the settings file. */
export type Flags = Record<string, unknown>;

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const withCommonOptions = (command: Command): Command =>
  command
    .option('--data <dir>', 'where embedded back ends keep everything (default: ./weir-data)')
    .option('--config <file>', 'settings file (default: weir.yaml if present)')
    .option('--log-level <level>', 'debug, info, warn or error (default: info)')
    .option('--log-format <format>', 'text or json (default: text)');

export const withCorpusOptions = (command: Command): Command =>
  command
    .option('--purpose <purpose>', 'training, search or archive: decides which opt-outs apply (default: training)')
    .option('--filter <filter>', 'default, or none to keep short, low-quality and duplicate text')
    .option('--languages <codes>', 'languages to keep, such as zh,en (default: all)')
    .option('--mask <kinds>', 'addresses to replace in the text: email, ip or email,ip');

export const withCrawlOptions = (command: Command): Command =>
  withCorpusOptions(withCommonOptions(command))
    .option('--out <file>', "write the job's corpus when the run ends: .jsonl, .jsonl.gz, .parquet or .csv")
    .option('--job <name>', 'jobs have their own settings, seen set and corpus (default: default)')
    .option('--url-column <name>', 'the column of a seed table that holds the URLs')
    .option('--scope <scope>', 'which links are followed: host, domain, prefix or any (default: host)')
    .option('--include <pattern>', 'follow only links that match; repeatable', repeated)
    .option('--exclude <pattern>', 'follow no link that matches; repeatable', repeated)
    .option('--max-pages <n>', 'most pages for the job')
    .option('--max-pages-per-host <n>', 'most pages from one host')
    .option('--max-depth <n>', 'most links from a seed; 0 fetches the seeds only')
    .option('--time-limit <duration>', 'limit on this run, such as 90s or 2h')
    .option('--max-rate <n>', 'ceiling of requests a second for each host (default: 2)')
    .option('--max-connections <n>', 'ceiling of open requests for each host (default: 2)')
    .option('--timeout <duration>', 'deadline of one whole request (default: 30s)')
    .option('--retries <n>', 'further attempts after a failure that may pass (default: 3)')
    .option('--revisit <duration>', 'keep running; the shortest wait between visits to a URL (default: never)')
    .option('--max-age <duration>', 'skip feed and sitemap entries that are older than this')
    .option('--order <order>', 'value, or breadth-first (default: value)')
    .option('--weight <n>', "the job's share of the workers, against other jobs (default: 1)")
    .option('--schedule <cron>', 'keep running, and start over from the seeds at these times')
    .option('--time-zone <zone>', 'the time zone of --schedule (default: UTC)')
    .option('--deadline <duration>', 'how long a run may take, for the table completion')
    .option('--allow-net <cidr>', 'a private or loopback range that may be crawled; repeatable', repeated)
    .option('--proxies <file|url>', "a list of proxies, or a provider's API; repeatable", repeated)
    .option('--proxy-ttl <duration>', "how long a provider's addresses live")
    .option('--probe-url <url>', 'fetched through each address to test it')
    .option('--pool <name>', 'the sub-pool of addresses that the job uses')
    .option('--pool-mode <mode>', 'shared, single-use or sticky (default: shared)')
    .option('--user-agent <text>', 'the name that sites see and robots.txt is matched against')
    .option('--steps <module>', 'a module that filters or changes documents and items; repeatable', repeated)
    .option('--warc <dir>', 'archive the responses as WARC files in this folder')
    .option('--dashboard <port>', 'serve the dashboard, /metrics and /healthz on 127.0.0.1, or at ADDRESS:PORT')
    .option('--concurrency <n>', 'most open requests over all hosts (default: 512)')
    .option('--threads <n>', 'threads that parse pages (default: one for each core)');

/** Checks the flags and the settings file, sets up the log by them, and gives the flags as the library's options. */
export async function optionsFrom(flags: Flags): Promise<Options> {
  const { resolveSettings } = await import('../schemas/settings/settings.ts');
  const { worker } = resolveSettings(flags);
  terminal.level = worker.logLevel;
  terminal.format = worker.logFormat;
  return { ...flags, log: terminal.log };
}
