import { JobTable, newJobRecord } from '../../jobs/job-table.ts';
import { progressOf } from '../../runtime/progress.ts';
import { jobSettings } from '../../schemas/settings/job.ts';
import { workerSettings } from '../../schemas/settings/worker.ts';
import { topics } from '../../schemas/topics.ts';
import { silentLog } from '../../support/log.ts';
import { sleep } from '../../support/wait.ts';
import { crawl } from '../../topologies/crawl.ts';
import { ingest } from '../../topologies/ingest.ts';
import { MemoryFrontier } from './memory-frontier.ts';
import { START, TopologyDriver } from './topology-driver.ts';

export const reply = (status = 200, headers = {}, body = '<p>Text</p>') => ({
  status,
  headers,
  body: Buffer.from(body),
  wireBytes: body.length,
});

const SITE_FILE = /robots\.txt|well-known|^\/(?:sitemap\.xml|llms\.txt)$/;

/** Answers 404 for a site's own files, and leaves its pages to `answer`. */
export const plainSite =
  (answer = () => reply()) =>
  (hit) =>
    SITE_FILE.test(hit.path) ? reply(404) : answer(hit);

/**
 * The real ingest and crawl stages, and any in `stages`, in virtual time, against a web that is one function of a
 * request. `jobs` maps names to settings. Call `stopTime` first.
 */
export async function virtualCrawl({
  answer = plainSite(),
  latencyMs = 20,
  jobs = {},
  worker = {},
  stages = [],
  first = [ingest, crawl],
  frontier = new MemoryFrontier(),
  hits = [],
  log = silentLog,
}) {
  const driver = new TopologyDriver();
  const setRow = (topic, key, value) => driver.setRow(topic, key, value);
  const readTable = async (topic) => [...driver.rowsOf(topic).values()];
  const records = {
    publish: async (writes) => writes.forEach(({ topic, value }) => void driver.send(topic, [value])),
    readRows: async (topic) => Array.from(driver.rowsOf(topic), ([key, value]) => ({ key, value })),
    async followTable(topic, onRow) {
      (await driver.follow(topic)).change$.subscribe(onRow);
      return async () => {};
    },
  };
  let revision = 0;
  const setJob = (name, given, changes = {}) => {
    jobSettings.parse(given);
    setRow(topics.jobs, name, { ...newJobRecord(name, given, ++revision), ...changes });
  };
  for (const [name, given] of Object.entries(jobs)) setJob(name, given);

  async function get(request) {
    const { hostname, pathname, search } = new URL(request.url);
    const hit = { ...request, host: hostname, path: pathname + search, at: Date.now() - START };
    hits.push(hit);
    const result = await answer(hit);
    await sleep(latencyMs);
    Object.assign(hit, { status: result.status, doneAt: Date.now() - START });
    return result;
  }

  const context = {
    workerId: 'worker',
    settings: workerSettings.parse(worker),
    frontier,
    jobs: new JobTable(records, { fetches: true, log: silentLog }),
    log,
    bus: { partitions: 1, readTable, lagOn: async () => 0 },
    mayFetch: () => true,
    createHttp: () => ({ get, close: async () => {} }),
  };
  context.jobs.steering.steer(context.settings);
  await context.jobs.follow(driver);
  for (const stage of [...first, ...stages]) await driver.add(stage, context);

  return {
    driver,
    context,
    frontier,
    hits,
    setJob,
    setRow,
    seed: (urls, fields = {}) =>
      driver.send(
        topics.seeds,
        urls.map((url) => ({ url, ...fields })),
      ),
    pageHits: (host) => hits.filter((hit) => !SITE_FILE.test(hit.path) && (!host || hit.host === host)),
    progress: async (job = 'default') => progressOf(context.jobs.get(job), await frontier.totals()),
  };
}

export const pagesOn = (origin, count) => Array.from({ length: count }, (_, page) => `${origin}/${page}`);

export const gapsOf = (hits) => hits.slice(1).map((hit, index) => hit.at - hits[index].at);
