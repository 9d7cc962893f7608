import { count, duration, fraction, positive, size } from './kinds.ts';

const factor = () => fraction().refine((value) => value > 0 && value < 1, 'expected a number between 0 and 1');

export const rateFields = {
  window: duration().prefault('2s').describe('Length of a host window. The controller decides once in each.'),
  windowGrace: duration().prefault('200ms').describe('How late a record may be and still count in its window.'),
  rateTtl: duration().prefault('10m').describe('How long a learnt rate holds without news of its host.'),
  startRate: positive().prefault(8).describe('Most requests a second for a host that has no learnt rate.'),
  startConnections: count(1).prefault(2).describe('Most open requests for a host that has no learnt limit.'),
  minRate: positive().prefault(0.05).describe('Refusals slow a host to no fewer requests a second than this.'),
  cutFactor: factor().prefault(0.7).describe("What a refusal multiplies a host's rate by."),
  headroom: factor().prefault(0.03).describe("How far under a host's last ceiling its rate settles."),
  probeAfter: duration().prefault('4s').describe('Least wait under a ceiling before probing. Failed probes add to it.'),
  probeStep: factor().prefault(0.04).describe('The first rise of a probe. Each further one is twice the last.'),
  calmRequests: count(1)
    .prefault(20)
    .describe('A 503 or timeout after this many answers may be chance, and cuts less.'),
  latencyFactor: positive()
    .prefault(1.5)
    .describe('A host is queueing when overlapping requests take this many times as long as single ones.'),
  latencySlack: duration().prefault('30ms').describe('Latency that has grown by less than this is never queueing.'),
};

export const breakerFields = {
  slowAboveErrors: fraction().prefault(0.05).describe('A host with a greater share of errors is slowed.'),
  openAboveErrors: fraction().prefault(0.3).describe('A host with a greater share of errors is failing.'),
  failingRate: positive().prefault(1).describe('Most requests a second for a host that is failing.'),
  openAfter: duration().prefault('5m').describe('How long a host must be failing for its breaker to open.'),
  coolDown: duration().prefault('30s').describe('Wait before an open breaker is tried. It grows to four times this.'),
  hostGiveUp: duration()
    .prefault('30m')
    .describe('How long URLs wait at an open breaker before they are dead letters.'),
  maxLoopLag: duration().prefault('250ms').describe('Event-loop lag above which a worker is overloaded.'),
  overloadAfter: duration().prefault('5s').describe('How long lag or CPU use must stay too high to cut intake.'),
  memoryShare: fraction().prefault(0.8).describe('A worker cuts intake above this share of its memory or heap limit.'),
  memoryLimit: size().optional().describe("A worker's memory. By default that of its container or machine."),
  maxCpu: positive().optional().describe('Cores above which a worker cuts intake. None by default.'),
  networkWitnesses: count(2)
    .prefault(3)
    .describe("Weir's network is taken to be down when this many reliable domains fall silent, and none answers."),
  networkGiveUp: duration().prefault('10m').describe('How long silence alone is blamed on the network, not on hosts.'),
};

export const retryFields = {
  retryShare: fraction().prefault(0.3).describe("Most of a host's requests that are retries while new URLs wait."),
  retryMin: duration().prefault('1s').describe('Shortest wait before a first retry. Waits double with each attempt.'),
  retryMax: duration().prefault('3s').describe('Longest wait before a first retry.'),
  blockRetryMin: duration().prefault('10s').describe('Shortest wait before the first retry after a block page.'),
  blockRetryMax: duration().prefault('60s').describe('Longest wait before the first retry after a block page.'),
};
