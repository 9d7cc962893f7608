import { type Diagnosis, ok, problem, warning } from '../backends/checks/diagnosis.ts';
import { checkFolder, checkOpenFiles } from '../backends/checks/machine.ts';
import { type BackendChoice, chooseBackends, type Env } from '../backends/environment.ts';
import { readBlockFiles } from '../corpus/filters/lists/block-files.ts';
import { Steps } from '../corpus/steps.ts';
import { checkExposure } from '../dashboard/access.ts';
import { Keyring } from '../egress/supply/keyring.ts';
import { browserPath, findBrowser, HOW_TO_GET_BROWSER } from '../fetch/browser/find-browser.ts';
import { Job } from '../jobs/job.ts';
import { newJobRecord } from '../jobs/job-table.ts';
import { resolveSettings, type Settings } from '../schemas/settings/settings.ts';
import { messageOf } from '../support/errors.ts';
import { silentLog } from '../support/log.ts';
import type { Options } from './session.ts';

export interface Check extends Diagnosis {
  /** Such as `Settings` or `Kafka`. */
  subject: string;
}

/** Runs one check. If it throws, the result is a failure with `remedy` as its advice. */
async function examine(subject: string, remedy: string, check: () => Promise<Diagnosis[]>): Promise<Check[]> {
  const found = await check().catch((error: unknown) => [problem(messageOf(error), remedy)]);
  return found.map((diagnosis) => ({ subject, ...diagnosis }));
}

function diagnoseMode({ kafka, redis, clickhouse }: BackendChoice): Diagnosis {
  const servers = Object.entries({ WEIR_KAFKA: kafka, WEIR_REDIS: redis, WEIR_CLICKHOUSE: clickhouse });
  const unset = servers.flatMap(([name, value]) => (value ? [] : name));
  if (unset.length === 0) return ok('All back ends are servers, so several workers can run.');
  if (unset.length === servers.length) return ok('All back ends are embedded, which serves one worker.');
  return warning('Some back ends are embedded, so only one worker can run.', `For more, set ${unset.join(' and ')}.`);
}

function examineBackends({ worker }: Settings, choice: BackendChoice, env: Env) {
  const { namespace, kafka, redis, clickhouse, registry } = choice;
  const reach = (variable: string) => `See that the server runs, and check its address and credentials in ${variable}.`;
  return [
    !(kafka && redis && clickhouse) &&
      examine('Data folder', 'Give --data a folder that you may write.', () => checkFolder(worker.data)),
    kafka &&
      examine('Kafka', reach('the WEIR_KAFKA variables'), async () =>
        (await import('../backends/checks/kafka.ts')).checkKafka(kafka, choice, env),
      ),
    redis &&
      examine('Redis', reach('WEIR_REDIS'), async () =>
        (await import('../backends/checks/redis.ts')).checkRedis(redis, namespace),
      ),
    clickhouse &&
      examine('ClickHouse', reach('WEIR_CLICKHOUSE'), async () =>
        (await import('../backends/checks/clickhouse.ts')).checkClickHouse(clickhouse, namespace, worker.retention),
      ),
    registry &&
      examine('Schema registry', reach('WEIR_SCHEMA_REGISTRY'), async () =>
        (await import('../backends/checks/registry.ts')).checkRegistry(registry),
      ),
  ];
}

/** Starts the browser if a job renders. Otherwise it is only looked for, and its absence is no fault. */
function examineBrowser({ worker, job, givenByJob }: Settings, env: Env): Promise<Check[]> {
  const modes = [job.render, ...Array.from(givenByJob.values(), ({ render }) => render ?? 'never')];
  const isNeeded = worker.browser !== undefined || modes.some((mode) => mode !== 'never');
  return examine('Browser', 'Mend that, or crawl with --render never.', async () => {
    if (!isNeeded && !browserPath(undefined, env))
      return [ok(`There is none on the PATH, and only --render needs one. ${HOW_TO_GET_BROWSER}.`)];
    const path = findBrowser(worker.browser, env);
    if (!isNeeded) return [ok(`--render would use ${path}.`)];
    const browser = await (await import('../fetch/browser/launch.ts')).launch(worker, env);
    await browser.close();
    const found = `${path} starts, and is version ${browser.version()}.`;
    if (process.getuid?.() !== 0) return [ok(found)];
    return [warning(`${found} As root it runs pages' scripts with no sandbox.`, 'Run Weir as another user.')];
  });
}

/** Throws and warns as a worker would when it starts. */
async function loadWhatTheyName({ worker }: Settings, env: Env): Promise<Diagnosis[]> {
  const { dashboard, dashboardToken, blockFiles } = worker;
  if (dashboard) checkExposure(dashboard.host, { token: dashboardToken || env.WEIR_DASHBOARD_TOKEN, names: [] });
  new Keyring(worker, silentLog, Date.now());
  const doubts: Diagnosis[] = [];
  readBlockFiles(blockFiles, (message) => doubts.push(warning(`${message}.`, 'Check the file.')));
  await Steps.load(worker);
  return doubts;
}

/** Checks the settings and each back end, and changes nothing. What is wrong is in the result, and is not thrown. */
export async function doctor({ env = process.env, log: _, ...input }: Options = {}): Promise<Check[]> {
  let backends: ReturnType<typeof examineBackends> = [];
  const own = await examine('Settings', 'Correct it, and run weir doctor again.', async () => {
    const settings = resolveSettings(input, env);
    const choice = chooseBackends(env);
    backends = [...examineBackends(settings, choice, env), examineBrowser(settings, env)];
    // Asking for a host's settings fills in the variables that the job's headers name, and throws if one is unset.
    for (const [name, given] of settings.givenByJob) new Job(newJobRecord(name, given, 0)).checkSecrets();
    const doubts = await loadWhatTheyName(settings, env);
    return [
      ok('They are valid.'),
      ...doubts,
      diagnoseMode(choice),
      ...(await checkOpenFiles(settings.worker.concurrency)),
    ];
  });
  return [...own, ...(await Promise.all(backends)).flatMap((checks) => checks || [])];
}
