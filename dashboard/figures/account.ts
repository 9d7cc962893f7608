import type { Facts } from '../../runtime/account/facts.ts';
import { outageOf, STARTING, type Standing } from '../../runtime/account/state.ts';
import { accountOf, describeFailing, describeLimit } from '../../runtime/account.ts';
import { describeLive } from '../../schemas/records/steering.ts';
import { withGrace } from '../../support/grace.ts';
import type { Figures } from '../figures.ts';
import type { Account, Tally } from '../page/wire.ts';
import { silentIn } from '../readiness.ts';
import { inJob, route, words } from '../route.ts';
import type { Crawl } from './crawl.ts';

/** After this long the page is told what is known so far, since it takes silence for a process that hangs. */
const PATIENCE_MS = 2000;
const NAMED_HOSTS = 5;

async function readStanding(figures: Figures, job: string): Promise<{ standing: Standing; facts?: Facts }> {
  const { started, owner, isEnding } = figures.lifetime;
  if (!(await withGrace(started, PATIENCE_MS))) return { standing: STARTING };
  const reading = figures.facts(job);
  const [fresh, reachability] = await Promise.all([withGrace(reading, PATIENCE_MS), figures.checkBackends()]);
  const silent = silentIn(reachability);
  if (silent.length > 0) return { standing: outageOf(silent), facts: figures.lastFacts(job) };

  const facts = fresh ?? figures.lastFacts(job) ?? (await reading);
  const isBeforeFirstHeartbeat = owner.isWorker && !isEnding && facts.workers.length === 0;
  return isBeforeFirstHeartbeat ? { standing: STARTING } : { standing: accountOf(facts), facts };
}

function notesOn({ jobs }: Crawl, facts?: Facts): string[] {
  const paused = facts?.jobs.filter(({ state }) => state === 'paused') ?? [];
  const changes = jobs.steering.settings.map(
    (setting) => (setting.name === 'minPriority' ? 'Degraded mode: ' : '') + describeLive(setting),
  );
  return [...paused.map(({ job }) => `Job ${job} is paused`), ...changes];
}

function tallyOf(facts: Facts): Tally {
  const { at, fetched, failed, queued, toFetch, jobStates, timeLeft, failing } = accountOf(facts);
  return {
    ageMs: Date.now() - at,
    ...{ fetched, failed, queued, toFetch },
    jobs: facts.jobs.map(({ job, state, fetched, failed, queued, retrying, revisiting }) => {
      return { job, state: jobStates[job] ?? state, fetched, failed, queued, retrying, revisiting };
    }),
    timeLeft: timeLeft && { seconds: timeLeft.seconds, why: describeLimit(timeLeft) },
    failing: failing.slice(0, NAMED_HOSTS).map((each) => ({ host: each.host, story: describeFailing(each, at) })),
    failingHosts: failing.length,
    alerts: facts.alerts,
  };
}

export const accountRoute = route({ ...inJob, viewer: words }, async (figures, { job, viewer }): Promise<Account> => {
  const { crawl, lifetime } = figures;
  // Read first, so that facts from before the end are never called final.
  const isFinal = lifetime.isEnding;
  lifetime.saw(viewer);
  const { standing, facts } = await readStanding(figures, job);
  const { state, level, headline, advice } = standing;
  return {
    ...{ state, level, headline, advice, isFinal },
    notes: notesOn(crawl, facts),
    jobNames: crawl.jobs.names,
    comeBack: lifetime.owner.comeBack,
    tally: facts && tallyOf(facts),
  };
});

export const leaveRoute = route({ viewer: words }, async ({ lifetime }, { viewer }) => {
  lifetime.left(viewer);
  return null;
});

export const healthRoute = route(inJob, async (figures, { job }) => {
  const { standing, facts } = await readStanding(figures, job);
  return { level: standing.level, headline: standing.headline, notes: notesOn(figures.crawl, facts) };
});
