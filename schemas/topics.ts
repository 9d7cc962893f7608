import { domainOf, hostOf } from '../support/hosts.ts';
import type { Shape } from './avro.ts';
import {
  checkDeletion,
  checkDocument,
  checkDraft,
  checkId,
  checkLink,
  checkPage,
  checkRate,
  checkResult,
  checkUrl,
} from './checks.ts';
import { ipDemand, ipHistory, ipPurchases, ipScore, ipSignal } from './records/address.ts';
import { alert, alertKey } from './records/alert.ts';
import { deadLetter, deadLetterOfFormat1 } from './records/dead-letter.ts';
import { deletion } from './records/deletion.ts';
import { document, documentOfFormat1, draft, draftOfFormat1, draftOfFormat2 } from './records/document.ts';
import { fetch } from './records/fetch.ts';
import { frontierPlace, frontierPlaceOfFormat1 } from './records/frontier-place.ts';
import { heartbeat } from './records/heartbeat.ts';
import { hostWindow } from './records/host-window.ts';
import { item } from './records/item.ts';
import { jobRecord, jobRecordOfFormat1 } from './records/job.ts';
import { link, linkOfFormat1 } from './records/link.ts';
import { milestone } from './records/milestone.ts';
import { page, pageOfFormat1 } from './records/page.ts';
import { pageLinks } from './records/page-links.ts';
import { admissions, admissionsOfFormat1, robotsFile } from './records/provenance.ts';
import { rate } from './records/rate.ts';
import { recheck } from './records/recheck.ts';
import { render } from './records/render.ts';
import { seedResult } from './records/result.ts';
import { run } from './records/run.ts';
import { seed, seedOfFormat1 } from './records/seed.ts';
import { forgetEntry, forgetKey, liveKey, liveSetting } from './records/steering.ts';
import { verdict, verdictOfFormat1 } from './records/verdict.ts';
import { watermark } from './records/watermark.ts';
import { withdrawal } from './records/withdrawal.ts';
import type { Topic } from './topic.ts';

/** The shape alone gives a topic its type. */
type Definition<Value> = Omit<Topic<NoInfer<Value>>, 'kind' | 'shape'> & { shape: Shape<Value> };

const log = <Value>(topic: Definition<Value>): Topic<Value> => ({ ...topic, kind: 'log' });
const table = <Value>(topic: Definition<Value>): Topic<Value> => ({ ...topic, kind: 'table' });

/** All demand has this key, and the worker that holds its partition is the fleet's one supplier. */
export const SUPPLIER_KEY = 'supplier';

/** Which stages read and write each of these is declared by the stages, in `topologies/`. */
export const topics = {
  seeds: log({
    name: 'seeds',
    shape: seed,
    earlier: [seedOfFormat1],
    keyOf: ({ url }) => url,
    fromText: (text) => (text.trimStart().startsWith('{') ? JSON.parse(text) : { url: text }),
  }),
  links: log({
    name: 'links',
    shape: link,
    earlier: [linkOfFormat1],
    check: checkLink,
    keyOf: ({ url }) => domainOf(hostOf(url)),
  }),
  pages: log({ name: 'pages', shape: page, earlier: [pageOfFormat1], check: checkPage, keyOf: ({ url }) => url }),
  documents: log({
    name: 'documents',
    shape: draft,
    earlier: [draftOfFormat1, draftOfFormat2],
    check: checkDraft,
    keyOf: ({ document }) => document.id,
  }),
  deletions: log({ name: 'deletions', shape: deletion, check: checkDeletion, keyOf: ({ verdict }) => verdict.id }),
  rechecks: log({ name: 'rechecks', shape: recheck, check: checkId, keyOf: ({ id }) => id }),
  corpus: log({
    name: 'corpus',
    shape: document,
    earlier: [documentOfFormat1],
    check: checkDocument,
    keyOf: ({ id }) => id,
    fromText: JSON.parse,
  }),
  answers: log({ name: 'answers', shape: seedResult, check: checkId, keyOf: ({ id }) => id }),
  results: log({ name: 'results', shape: seedResult, check: checkResult, keyOf: ({ id }) => id, fromText: JSON.parse }),
  items: log({ name: 'items', shape: item, check: checkUrl, keyOf: ({ url }) => url }),
  fetches: log({ name: 'fetches', shape: fetch, keyOf: ({ domain }) => domain }),
  verdicts: log({
    name: 'verdicts',
    shape: verdict,
    earlier: [verdictOfFormat1],
    check: checkUrl,
    keyOf: ({ host }) => domainOf(host),
  }),
  ipSignals: log({ name: 'ip-signals', shape: ipSignal, keyOf: ({ address }) => address }),
  ipHistory: log({ name: 'ip-history', shape: ipHistory, keyOf: ({ address }) => address }),
  ipDemand: log({ name: 'ip-demand', shape: ipDemand, keyOf: () => SUPPLIER_KEY }),
  hostWindows: log({ name: 'host-windows', shape: hostWindow, keyOf: ({ domain }) => domain }),
  rateDecisions: log({ name: 'rate-decisions', shape: rate, keyOf: ({ host }) => domainOf(host) }),
  origins: log({
    name: 'origins',
    shape: admissions,
    earlier: [admissionsOfFormat1],
    keyOf: ({ origins }) => origins[0]?.url ?? '',
  }),
  pageLinks: log({ name: 'page-links', shape: pageLinks, keyOf: ({ id }) => id }),
  renders: log({ name: 'renders', shape: render, keyOf: ({ url }) => url }),
  robotsFiles: log({ name: 'robots-files', shape: robotsFile, keyOf: ({ origin }) => origin }),
  withdrawals: log({ name: 'withdrawals', shape: withdrawal, keyOf: ({ id }) => id }),
  milestones: log({ name: 'milestones', shape: milestone, keyOf: ({ id }) => id }),
  deadLetters: log({ name: 'dead-letters', shape: deadLetter, earlier: [deadLetterOfFormat1], keyOf: ({ id }) => id }),

  frontierPlace: table({
    name: 'frontier-place',
    shape: frontierPlace,
    earlier: [frontierPlaceOfFormat1],
    keyOf: ({ id }) => id,
  }),
  ipScores: table({ name: 'ip-scores', shape: ipScore, keyOf: ({ address }) => address }),
  ipPurchases: table({ name: 'ip-purchases', shape: ipPurchases, keyOf: ({ source }) => source }),
  jobs: table({ name: 'jobs', shape: jobRecord, earlier: [jobRecordOfFormat1], keyOf: ({ name }) => name }),
  rates: table({ name: 'rates', shape: rate, keyOf: ({ host }) => host, check: checkRate }),
  watermarks: table({ name: 'watermarks', shape: watermark, keyOf: ({ reader }) => reader }),
  liveSettings: table({ name: 'live-settings', shape: liveSetting, keyOf: (setting) => liveKey(setting) }),
  forgetList: table({ name: 'bans', shape: forgetEntry, keyOf: (value) => forgetKey(value) }),
  alerts: table({ name: 'alerts', shape: alert, keyOf: (value) => alertKey(value) }),
  workers: table({ name: 'workers', shape: heartbeat, keyOf: ({ worker }) => worker }),
  runs: table({ name: 'runs', shape: run, keyOf: ({ worker }) => worker }),
};

export const allTopics: Topic<unknown>[] = Object.values(topics);
