import type { TopicSpec } from '../backends/bus.ts';
import { type Backends, openBackends } from '../backends/open.ts';
import { RecordBus } from '../backends/record-bus.ts';
import { refuseUnfinishedRestore } from '../backup/unfinished.ts';
import { resolveSettings, type Settings, type SettingsInput } from '../schemas/settings/settings.ts';
import { allTopics } from '../schemas/topics.ts';
import { type Log, silentLog } from '../support/log.ts';

/** What every function of the library takes: the settings, and where to find the back ends. */
export type Options = SettingsInput & {
  /** Nothing is logged by default. */
  log?: Log;
  /** Where `WEIR_KAFKA` and the like are read from. `process.env` by default. */
  env?: NodeJS.ProcessEnv;
};

export interface Session {
  settings: Settings;
  backends: Backends;
  records: RecordBus;
  log: Log;
  env: NodeJS.ProcessEnv;
}

/** A command that runs no stage, such as a query, is spared loading them. */
async function topicsWithReaders(): Promise<TopicSpec[]> {
  const { graph } = await import('../topologies/graph.ts');
  return allTopics.map((topic) => ({ ...topic, readers: graph.readersOf(topic) }));
}

/** Opens the back ends for as long as `use` takes. */
export async function withSession<Result>(
  { log = silentLog, env = process.env, ...input }: Options,
  role: 'worker' | 'writer' | 'reader',
  use: (session: Session) => Promise<Result>,
  { allowsLostFrontier = false } = {},
): Promise<Result> {
  const settings = resolveSettings(input, env);
  const topics = role === 'worker' ? await topicsWithReaders() : undefined;
  const { data, control } = settings.worker;
  const backends = await openBackends({ data, env, log, role, topics, memoryLimit: control.memoryLimit });
  try {
    if (role === 'worker' && !allowsLostFrontier) {
      await refuseUnfinishedRestore(backends.frontier);
      await backends.lossCheck?.verify();
      backends.lossCheck?.keepCopying();
    }
    return await use({ settings, backends, records: new RecordBus(backends.bus, backends.codec), log, env });
  } finally {
    await backends.close();
  }
}
