import { z } from 'zod';
import { isCidr } from '../../support/cidr.ts';
import { control } from './control.ts';
import { corpusWorkerFields } from './corpus.ts';
import { fleetFields } from './fleet.ts';
import { choice, count, duration, list, section } from './kinds.ts';
import { monitoringFields } from './monitoring.ts';
import { poolWorkerFields } from './pool.ts';

/** What belongs to one process, whichever jobs it serves. */
export const workerFields = {
  data: z.string().min(1).prefault('./weir-data').describe('Where embedded back ends keep everything.'),
  out: z.string().min(1).optional().describe("A file for the job's whole corpus, written when the run ends."),
  timeLimit: duration().optional().describe('Limit on this run.'),
  urlColumn: z.coerce.string<string | number>().optional().describe('The column of a seed table that holds the URLs.'),
  allowNet: list(z.string().refine(isCidr, 'expected a range such as 127.0.0.0/8'), { commas: true })
    .prefault([])
    .describe('Private or loopback ranges that may be crawled.'),
  concurrency: count(1).prefault(512).describe('Most open requests over all hosts.'),
  threads: count(1).optional().describe('Threads that parse pages. One for each core, up to 8, by default.'),
  maxPageLag: count(1).prefault(2000).describe('Fetching pauses while this many pages wait to be parsed.'),
  leaseTime: duration().prefault('6s').describe("How long a silent worker keeps its partitions' leases."),
  logLevel: choice('debug', 'info', 'warn', 'error').prefault('info').describe('The least that is logged.'),
  logFormat: choice('text', 'json').prefault('text').describe('`json` logs one object a line.'),
  control: control.prefault({}),
  ...fleetFields,
  ...poolWorkerFields,
  ...monitoringFields,
  ...corpusWorkerFields,
};

export const workerSettings = section(workerFields);

export type WorkerSettings = z.output<typeof workerSettings>;
