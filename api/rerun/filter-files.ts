/** Steps, block lists and models decide what is kept, and can be edited while the settings that name them stay the same. */
import { resolve } from 'node:path';
import { Job } from '../../jobs/job.ts';
import type { JobRecord } from '../../schemas/records/job.ts';
import type { WorkerSettings } from '../../schemas/settings/worker.ts';
import { stateOfFile } from '../../support/file-state.ts';

/** These belong to a process, so no job's settings show that one was added or taken away. */
const OF_PROCESS = ['steps', 'blockFiles'];

/** A step that the library was given as a function has no path, and is left out. */
export const stepPathsOf = ({ steps }: WorkerSettings): string[] =>
  steps.flatMap((step) => (typeof step === 'string' ? resolve(step) : []));

/** By setting, the paths, sizes and times of the files that it names. */
export function statesOfFilterFiles(record: JobRecord, worker: WorkerSettings): Record<string, string> {
  const { scores, benchmarks, skip } = new Job(record).settings;
  const named: [string, string[]][] = [
    ['steps', stepPathsOf(worker)],
    ['blockFiles', [...worker.blockFiles.domains, ...worker.blockFiles.keywords]],
    ['benchmarks.files', benchmarks.files],
    ['skip.exports', skip.exports],
    ...Object.entries(scores).map(([name, { model }]): [string, string[]] => [
      `scores.${name}.model`,
      model ? [model] : [],
    ]),
  ];
  const stateOf = (paths: string[]) => paths.map((path) => `${resolve(path)} ${stateOfFile(path)}`).join('\n');
  return Object.fromEntries(named.flatMap(([name, paths]) => (paths.length > 0 ? [[name, stateOf(paths)]] : [])));
}

/** The settings whose files differ between two results of `statesOfFilterFiles`. */
export const withChangedFiles = (before: Record<string, string>, after: Record<string, string>): string[] =>
  Object.keys({ ...before, ...after }).filter(
    (name) => before[name] !== after[name] && (OF_PROCESS.includes(name) || (before[name] && after[name])),
  );
