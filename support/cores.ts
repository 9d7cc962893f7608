import { readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';

/** The cores that this process may use. Node 20 does not see a container's CPU limit, so that is read here. */
export function usableCores(): number {
  try {
    const [quota, period] = readFileSync('/sys/fs/cgroup/cpu.max', 'utf8').split(' ');
    return Math.min(availableParallelism(), Number(quota) / Number(period) || Infinity);
  } catch {
    return availableParallelism();
  }
}

interface CpuTimes {
  at: number;
  /** By this process. */
  usedMs: number;
  /** Of the whole machine. Zero where a sandbox does not tell. */
  idleMs: number;
}

export function spareCoresBetween(earlier: CpuTimes, later: CpuTimes, cores: number): number {
  const periodMs = Math.max(1, later.at - earlier.at);
  const idleCores = later.idleMs > 0 ? (later.idleMs - earlier.idleMs) / periodMs : Infinity;
  return Math.min(cores - (later.usedMs - earlier.usedMs) / periodMs, idleCores);
}

/** Each reading gives the cores that were idle since the last, and that this process could have used. */
export function spareCoresMeter(): () => number {
  const cores = usableCores();
  const sample = () => {
    const { user, system } = process.cpuUsage();
    const idleMs = cpus().reduce((sum, { times }) => sum + times.idle, 0);
    return { at: performance.now(), usedMs: (user + system) / 1000, idleMs };
  };
  let last = sample();
  return () => {
    const earlier = last;
    last = sample();
    return spareCoresBetween(earlier, last, cores);
  };
}

/** Each reading gives the share of the time since the last in which the event loop was busy. */
export function loopLoadMeter(): () => number {
  let last = performance.eventLoopUtilization();
  return () => {
    const earlier = last;
    last = performance.eventLoopUtilization();
    return performance.eventLoopUtilization(last, earlier).utilization || 0;
  };
}
