import { existsSync } from 'node:fs';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { UsageError } from '../../support/errors.ts';
import { readTextFile } from '../../support/text-file.ts';
import { checkSettings } from './check.ts';
import { nestDottedNames } from './dotted-names.ts';
import { flags } from './flags.ts';
import { type JobSettings, jobFields, jobSettings } from './job.ts';
import { foldKeys, isMapping, list, overlay, section } from './kinds.ts';
import { checkSteeringScore } from './priority.ts';
import { fillAllButSecrets } from './variables.ts';
import { type WorkerSettings, workerFields, workerSettings } from './worker.ts';

export { overlay };

export const DEFAULT_JOB = 'default';
const DEFAULT_FILE = 'weir.yaml';
/** A no-break space is meant only inside quotes. */
const NO_BREAK_SPACE_OR_QUOTED = /\u00a0|(?<![^\s[{,])(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*')/g;

export const jobName = z.coerce
  .string<string>()
  .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, 'expected up to 64 letters, digits, dots, dashes and underscores');

export const settingFields = {
  job: jobName
    .prefault(DEFAULT_JOB)
    .describe('The job that seeds belong to. Each has its own settings, seen set and corpus.')
    .register(flags, { group: 'Job', value: 'name' }),
  ...jobFields,
  ...workerFields,
  jobs: z
    .record(jobName, jobSettings)
    .prefault({})
    .describe('Job settings by job name, over those at the top of the file.'),
};

export const allSettings = section(settingFields);

const seeds = list(z.coerce.string<string>().min(1)).optional();

/** A file may also list seeds, at its top and for each job. A command takes its own as arguments. */
const fileSettings = section({
  ...settingFields,
  seeds,
  jobs: z.record(jobName, section({ ...jobFields, seeds })).optional(),
});

/** Settings as a user writes them. `config` names a settings file, which the others override. */
export type SettingsInput = z.input<typeof allSettings> & { config?: string };

type Given = Record<string, unknown>;

export interface Settings {
  jobName: string;
  job: JobSettings;
  worker: WorkerSettings;
  /** The job settings that the user gave, unparsed, for the chosen job and each job in the file. */
  givenByJob: Map<string, Given>;
  /** The jobs of which the user has given all settings, so that those left out go back to their defaults. */
  described: Set<string>;
  /** The seeds that the settings file lists for the chosen job. They serve a command that gives none. */
  seeds: string[];
  /** The path of the settings file, if one was read. */
  file?: string;
}

function readSettingsFile(path: string, env: NodeJS.ProcessEnv): Given {
  // Editors insert tabs, and text pasted from a web page has no-break spaces. YAML takes neither for a space.
  const text = readTextFile(path)
    .replace(NO_BREAK_SPACE_OR_QUOTED, (part) => (part === '\u00a0' ? ' ' : part))
    .replace(/^[ \t]+/gm, (indent) => indent.replaceAll('\t', '  '));
  const document = parseDocument(text, { merge: true });
  const [fault] = document.errors;
  // The rest of the message quotes the file, which may hold secrets.
  if (fault) throw new UsageError(`${path}: ${fault.message.split('\n')[0]?.replace(/:$/, '')}`);
  const given = fillAllButSecrets(nestDottedNames(document.toJS() ?? {}), env);
  checkSettings(fileSettings, given, path);
  return foldKeys(given as Given);
}

const only = (fields: object, given: Given): Given =>
  Object.fromEntries(Object.entries(given).filter(([key]) => key in fields));

/** Joins the settings file, its section for the job, and the options, in rising order of precedence. */
export function resolveSettings({ config, ...input }: SettingsInput, env = process.env): Settings {
  const path = config ?? (existsSync(DEFAULT_FILE) ? DEFAULT_FILE : undefined);
  const file = path === undefined ? {} : readSettingsFile(path, env);
  checkSettings(allSettings, input, 'options');
  const options = foldKeys(input);
  const all = overlay(file, options);

  const chosen = String(all.job ?? DEFAULT_JOB);
  const sections = overlay(all.jobs);
  const givenFor = (name: string) => {
    const own = isMapping(sections[name]) ? foldKeys(sections[name]) : {};
    return only(jobFields, name === chosen ? overlay(file, own, options) : overlay(all, own));
  };
  const job = checkSettings(jobSettings, givenFor(chosen), `job ${chosen}`);
  checkSteeringScore(job, `job ${chosen}`);
  // The top of a file describes the file's own job, or whichever it is named for if it lists none.
  const isForChosen = chosen === String(file.job ?? DEFAULT_JOB) || (config !== undefined && !file.jobs);
  const describesChosen = isForChosen && Object.keys(only(jobFields, file)).length > 0;
  return {
    described: new Set([...(describesChosen ? [chosen] : []), ...Object.keys(sections)]),
    seeds: seeds.parse(overlay(isForChosen && file, sections[chosen]).seeds ?? undefined) ?? [],
    file: path,
    jobName: chosen,
    job,
    worker: checkSettings(workerSettings, only(workerFields, all), 'settings'),
    givenByJob: new Map([chosen, ...Object.keys(sections)].map((name) => [name, givenFor(name)])),
  };
}
