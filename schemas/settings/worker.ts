import { z } from 'zod';
import { isCidr } from '../../support/cidr.ts';
import { control } from './control.ts';
import { corpusWorkerFields } from './corpus.ts';
import { flags } from './flags.ts';
import { fleetFields } from './fleet.ts';
import { choice, count, duration, list, section } from './kinds.ts';
import { monitoringFields } from './monitoring.ts';
import { poolWorkerFields } from './pool.ts';
import { renderingWorkerFields } from './rendering.ts';

/** What belongs to one process, whichever jobs it serves. */
export const workerFields = {
  data: z
    .string()
    .min(1)
    .prefault('./weir-data')
    .describe('Where embedded back ends keep everything.')
    .register(flags, { group: 'General', value: 'dir' }),
  out: z
    .string()
    .min(1)
    .optional()
    .describe("A file for the job's whole corpus, written when the run ends: .jsonl, .jsonl.gz, .parquet or .csv.")
    .register(flags, { group: 'Job', value: 'file' }),
  timeLimit: duration()
    .optional()
    .describe('Limit on this run, such as 90s or 2h.')
    .register(flags, { group: 'Job', value: 'duration' }),
  urlColumn: z.coerce
    .string<string | number>()
    .optional()
    .describe('The column of a seed table that holds the URLs.')
    .register(flags, { group: 'Job', value: 'name' }),
  allowNet: list(z.string().refine(isCidr, 'expected a range such as 127.0.0.0/8'), { commas: true })
    .prefault([])
    .describe('Private or loopback ranges that may be crawled.')
    .register(flags, { group: 'Scope', value: 'cidr', repeatable: true }),
  concurrency: count(1)
    .prefault(512)
    .describe('Most open requests over all hosts.')
    .register(flags, { group: 'Worker', value: 'n' }),
  threads: count(1)
    .optional()
    .describe(
      'Threads that parse pages. By default they are added as needed, up to one for each core and each GB, and 8.',
    )
    .register(flags, { group: 'Worker', value: 'n' }),
  maxPageLag: count(1).prefault(2000).describe('Fetching pauses while this many pages wait to be parsed.'),
  leaseTime: duration().prefault('6s').describe("How long a silent worker keeps its partitions' leases."),
  logLevel: choice('debug', 'info', 'warn', 'error')
    .prefault('info')
    .describe('The least that is logged.')
    .register(flags, { group: 'General', value: 'level' }),
  logFormat: choice('text', 'json')
    .prefault('text')
    .describe('`json` logs one object a line.')
    .register(flags, { group: 'General', value: 'format' }),
  control: control.prefault({}),
  ...renderingWorkerFields,
  ...fleetFields,
  ...poolWorkerFields,
  ...monitoringFields,
  ...corpusWorkerFields,
};

export const workerSettings = section(workerFields);

export type WorkerSettings = z.output<typeof workerSettings>;
