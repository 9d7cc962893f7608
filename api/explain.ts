import { type Story, storiesOf } from '../monitor/explain.ts';
import { type Options, withSession } from './session.ts';
import { sourcesOf } from './sources.ts';

/** What became of a URL and why, in `job` or in each job that has met it. For a bare host name, its rate and why. */
export const explain = (target: string, options: Options = {}): Promise<Story[]> =>
  withSession(options, 'reader', async (session) => {
    const sources = sourcesOf(session);
    await sources.jobs.refresh();
    return storiesOf(sources, target, options.job === undefined ? undefined : session.settings.jobName, Date.now());
  });
