import { describe, expect, test } from 'vitest';
import { failureOf } from '../../monitor/failing-hosts.ts';
import { rateOf } from '../../monitor/host-rates.ts';
import { accountOf, describeFailing } from '../../runtime/account.ts';
import { historyOf } from '../../runtime/runs.ts';

const now = 10_000_000;
const worker = { worker: 'w', stages: ['crawl', 'sink'], started_at: now - 600_000, sent_at: now };
const queue = (host, urls, rate, heldUntil = 0) => ({ host, urls, rate, heldUntil });
const job = (change = {}) => ({
  job: 'a',
  state: 'crawling',
  fetched: 10,
  failed: 0,
  queued: 631,
  retrying: 0,
  pagesLeft: Infinity,
  queues: [queue('a.test', 631, 2)],
  ...change,
});
const done = (change = {}) => job({ state: 'done', queued: 0, queues: [], ...change });
const down = { host: 'down.test', cause: 'connection-refused', requests: 4, failures: 4, lastAt: now, queued: 1 };
const running = {
  now,
  jobs: [job()],
  lags: [],
  workers: [worker],
  runs: [{ job: 'a', ending: null }],
  alerts: [],
  failing: [],
};
const ended = (ending, change = {}) => ({ workers: [], runs: [{ job: 'a', ending, detail: 'Disk full.' }], ...change });
const account = (change) => accountOf({ ...running, ...change });

test.each([
  [{}, 'crawling', 'good', 'Healthy: crawling'],
  [{ jobs: [done({ fetched: 0 })] }, 'starting', 'idle', 'Starting'],
  [{ failing: [down] }, 'crawling', 'trouble', 'Trouble: down.test is failing (connection-refused)'],
  [{ failing: [{ ...down, lastAt: now - 500_000 }, down] }, 'crawling', 'trouble', 'Trouble: 2 hosts are failing'],
  [{ failing: [{ ...down, lastAt: 0 }] }, 'crawling', 'good', 'Healthy: crawling'],
  [{ alerts: [{}] }, 'crawling', 'trouble', 'One thing needs attention'],
  [{ workers: [{ ...worker, sent_at: now - 12_000 }] }, 'stalled', 'trouble', 'No word from any worker for 12 s'],
  [{ lags: [{ stage: 'parse', lag: 5 }] }, 'stalled', 'trouble', 'Work is waiting, and no worker runs the parse stage'],
  [
    { jobs: [done()], lags: [{ stage: 'sink', lag: 5 }] },
    'storing',
    'good',
    'Healthy: reading and storing what was fetched',
  ],
  [{ jobs: [done()] }, 'idle', 'good', 'Healthy: nothing is left to fetch'],
  [ended('finished', { jobs: [done()] }), 'finished', 'idle', 'Finished'],
  [
    ended('finished', { jobs: [done({ failed: 1 })], failing: [down] }),
    'finished',
    'idle',
    'Finished, but down.test failed (connection-refused)',
  ],
  [
    ended('finished', { jobs: [done({ fetched: 0, failed: 1 })], failing: [down] }),
    'failed',
    'trouble',
    'Nothing could be fetched: down.test failed (connection-refused)',
  ],
  [
    ended('finished', { jobs: [done({ fetched: 0 })], whyNothing: 'x: robots-disallowed' }),
    'failed',
    'trouble',
    'Nothing could be fetched: x: robots-disallowed',
  ],
  [
    ended('page-limit', { jobs: [job({ state: 'limited' })] }),
    'page-limit',
    'idle',
    'Stopped at its page limit, with 631 URLs queued',
  ],
  [ended('time-limit'), 'time-limit', 'idle', 'Stopped at its time limit, with 631 URLs queued'],
  [ended('interrupted'), 'interrupted', 'idle', 'Interrupted, with 631 URLs queued'],
  [ended('interrupted', { jobs: [done({ fetched: 0 })] }), 'interrupted', 'idle', 'Interrupted'],
  [ended('killed'), 'killed', 'trouble', 'Killed, or cut off without a word, with 631 URLs queued'],
  [ended('crashed'), 'crashed', 'trouble', 'Ended by an error, with 631 URLs queued: Disk full'],
  [{ workers: [], runs: [] }, 'stopped', 'trouble', 'Stopped: URLs are waiting, and no worker is running'],
  [{ workers: [], jobs: [done()], runs: [{ job: '', ending: 'interrupted' }] }, 'finished', 'idle', 'Finished'],
  [{ workers: [], jobs: [], runs: [] }, 'empty', 'idle', 'Nothing has been crawled yet'],
])('case %#', (change, state, level, headline) => expect(account(change)).toMatchObject({ state, level, headline }));

test.each([
  ['crawling', {}],
  ['stopped', ended('interrupted')],
  ['done', ended('finished', { jobs: [done()] })],
  ['storing', { jobs: [done()], lags: [{ stage: 'sink', lag: 5 }] }],
  ['stopped', { workers: [], runs: [], jobs: [done({ fetched: 0 })], lags: [{ stage: 'ingest', lag: 1 }] }],
])("a job's row says %s, as the headline does", (state, change) =>
  expect(account(change).jobStates).toEqual({ a: state }),
);

test("a job that was interrupted is not hidden by another's later run", () => {
  const runs = [
    { job: 'b', ending: 'finished' },
    { job: 'a', ending: 'interrupted' },
  ];
  expect(account({ workers: [], runs, jobs: [job(), done({ job: 'b' })] }).state).toBe('interrupted');
});

test('a run with no end and no live worker was killed at its last heartbeat', () => {
  const runs = ['gone', 'w'].map((name, started_at) => ({ worker: name, started_at, ending: null, ended_at: null }));
  expect(historyOf(runs, [{ worker: 'gone', sent_at: 7 }, worker], [worker])).toMatchObject([
    { worker: 'w', ending: null },
    { worker: 'gone', ending: 'killed', ended_at: 7 },
  ]);
});

describe('the time left', () => {
  const [quick, slow] = [queue('quick.test', 3700, 2), queue('slow.test', 39, 0.05)];

  test.each([
    ['follows the page limit', { queues: [quick], pagesLeft: 50 }, 25, 'page-limit'],
    ['follows a throttled host', { queues: [{ ...quick, urls: 28 }, slow] }, 780, 'host'],
    [
      'does not wait for a throttled host that the limit cuts off',
      { queues: [quick, slow], pagesLeft: 41 },
      20,
      'page-limit',
    ],
    ['counts a Retry-After', { queues: [queue('a.test', 10, 2, now + 60_000)] }, 65, 'host'],
  ])('%s', (_, change, seconds, setBy) =>
    expect(account({ jobs: [job(change)] }).timeLeft).toMatchObject({ seconds: expect.closeTo(seconds), setBy }),
  );

  test("follows the crawl's speed when hosts wait for a worker", () => {
    const queues = Array.from({ length: 1000 }, (_, index) => queue(`${index}.test`, 2, 2));
    expect(account({ jobs: [job({ queues })], rate: 100 }).timeLeft).toMatchObject({ seconds: 20, setBy: 'speed' });
  });

  test('is not given for a crawl that has stopped', () =>
    expect(account(ended('interrupted')).timeLeft).toBeUndefined());

  test('progress counts only the URLs that the limit allows', () =>
    expect(account({ jobs: [job({ pagesLeft: 50 })] })).toMatchObject({ queued: 631, toFetch: 50 }));
});

describe('a host', () => {
  /** Newest first: a dot succeeded, an x was refused, and a b is the one broken page. */
  const judge = (marks) =>
    failureOf(
      'a.test',
      [...marks].map(
        (mark, index) =>
          ({
            '.': { url: `/${index}`, outcome: 'ok', status: 200, reason: '' },
            x: { url: `/${index}`, outcome: 'refused', status: 429, reason: 'http-429' },
            b: { url: '/broken', outcome: 'error', status: 500, reason: 'http-500' },
          })[mark],
      ),
    );

  test.each(['x', 'xxx.................', '..x..x.x..x...x.....', 'bxxx'])('fails with %s', (marks) =>
    expect(judge(marks)).toMatchObject({ cause: 'http-429', requests: marks.length }),
  );

  test.each(['', '.x', 'x...x...............', '..........xxxxxxxxxx', 'bbbb......'])('works with %s', (marks) =>
    expect(judge(marks)).toBeUndefined(),
  );

  test('has a rate that holds between its requests, and falls when they stop', () => {
    const latest = { requests: 5, firstAt: 0, lastAt: 80_000 };
    expect([80_000, 100_000, 505_000].map((at) => rateOf(latest, at))).toEqual([0.05, 0.05, 0.01]);
  });

  test('is described with its cause, its share of errors, its rate and its wait', () => {
    const failing = {
      ...down,
      cause: 'http-503',
      isRobots: true,
      rate: 0.05,
      heldUntil: now + 30_000,
      givesUpAfterMs: 600_000,
    };
    expect(describeFailing(failing, now)).toBe(
      'down.test: http-503 on robots.txt, and 100% of its last 4 requests failed. It has 1 URL queued, and gets one every 20 s. ' +
        'The next try is in 30 s. Weir tries for 10 min at most.',
    );
  });
});
