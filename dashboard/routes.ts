import { corpusRoute, randomRoute, samplesRoute } from './corpus/routes.ts';
import { accountRoute, healthRoute, leaveRoute } from './figures/account.ts';
import { explainRoute } from './figures/explain.ts';
import { funnelRoute } from './figures/funnel.ts';
import { hostRoute } from './figures/host.ts';
import { hostsRoute } from './figures/hosts.ts';
import { outlookRoute } from './figures/outlook.ts';
import { readTraffic } from './figures/traffic.ts';
import type { Figures } from './figures.ts';
import type { Answers } from './page/wire.ts';
import { pagesRoute, textRoute } from './pages/routes.ts';
import { decisionsRoute, queueRoute } from './review/routes.ts';
import { inPeriod, type Route, route, sharedRoute } from './route.ts';

/** By path under `/api/`. */
const ROUTES: { [Name in keyof Answers]: Route<Answers[Name]> } = {
  account: accountRoute,
  leave: leaveRoute,
  health: healthRoute,
  fleet: route({}, (figures) => figures.fleet()),
  pool: route({}, (figures) => figures.pool()),
  traffic: sharedRoute(inPeriod, async (figures, query) =>
    readTraffic(figures.crawl.warehouse, await figures.period(query)),
  ),
  outlook: outlookRoute,
  funnel: funnelRoute,
  hosts: hostsRoute,
  host: hostRoute,
  pages: pagesRoute,
  text: textRoute,
  explain: explainRoute,
  corpus: corpusRoute,
  random: randomRoute,
  samples: samplesRoute,
  queue: queueRoute,
  decisions: decisionsRoute,
};

/** Undefined if there is no such route. */
export const answerRoute = (
  figures: Figures,
  name: string,
  parameters: URLSearchParams,
): Promise<unknown> | undefined =>
  Object.hasOwn(ROUTES, name) ? ROUTES[name as keyof Answers](figures, parameters, name) : undefined;
