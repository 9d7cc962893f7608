import { resolve } from 'node:path';
import type { Dashboard } from '../dashboard/server.ts';
import { startWorker, type Worker, type WorkerOptions } from '../runtime/worker.ts';
import { until } from '../support/wait.ts';
import { graph } from '../topologies/graph.ts';
import { type Options, type Session, withSession } from './session.ts';
import { reviewContextOf, sourcesOf } from './sources.ts';

const DEFAULT_ADDRESS = { host: '127.0.0.1', port: 7300 };

export type DashboardOptions = Options & {
  /** Stops the server. */
  signal?: AbortSignal;
  /** Gets the page's URL, which tells the port if `dashboard` was 0. */
  onListening?: (url: string) => void;
};

/** The servers' variables are not named, since they may hold passwords. */
function comeBackCommand({ backends, settings }: Session): string {
  const folder = resolve(settings.worker.data);
  const quoted = /^[\w@%+=:,./-]+$/.test(folder) ? folder : `'${folder.replaceAll("'", "'\\''")}'`;
  return backends.embedded ? `weir dashboard --data ${quoted}` : 'weir dashboard';
}

async function open(session: Session, { isWorker }: { isWorker: boolean }): Promise<Dashboard> {
  const { dashboard: address = DEFAULT_ADDRESS, dashboardToken, dashboardHosts } = session.settings.worker;
  // Imported here, so that a worker with no dashboard starts sooner.
  const { serveDashboard } = await import('../dashboard/server.ts');
  const access = { token: dashboardToken || session.env.WEIR_DASHBOARD_TOKEN, names: dashboardHosts };
  const owner = { isWorker, comeBack: comeBackCommand(session) };
  const crawl = {
    ...sourcesOf(session),
    reviewing: session.settings.worker.reviewing ? reviewContextOf(session) : undefined,
  };
  const server = await serveDashboard(crawl, address, access, session.log, owner);
  session.log.info(`The dashboard is at ${server.url}`, { url: server.url });
  return server;
}

/** Serves the dashboard for a fleet or a finished crawl, until `signal` or the time limit. */
export const dashboard = ({ signal, onListening, ...options }: DashboardOptions = {}): Promise<void> =>
  withSession(options, 'reader', async (session) => {
    const server = await open(session, { isWorker: false });
    try {
      server.setReady(true);
      onListening?.(server.url);
      await until(() => signal?.aborted === true, 100, session.settings.worker.timeLimit);
    } finally {
      await server.close();
    }
  });

/** Starts a worker, behind its dashboard if the settings ask for one. */
export async function startServedWorker(
  session: Session,
  options: Pick<WorkerOptions, 'stages' | 'network' | 'mayFetch' | 'runsFor'>,
): Promise<Worker> {
  if (!session.settings.worker.dashboard) return startWorker({ graph, ...session, ...options });
  const server = await open(session, { isWorker: true });
  try {
    const worker = await startWorker({ graph, ...session, ...options });
    server.setReady(true);
    return {
      ...worker,
      stop(how) {
        server.setReady(false);
        return worker.stop(how).finally(() => server.close());
      },
    };
  } catch (error) {
    await server.close();
    throw error;
  }
}
