// Reads costs from /proc, and so needs Linux.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';

const TICKS_A_SECOND = 100;
const SAMPLE_MS = 500;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

function read(path) {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** The CPU seconds of a process, and of those of its children that have ended. */
export function cpuOf(pid) {
  const [user, system, childUser, childSystem] = read(`/proc/${pid}/stat`).split(') ').at(-1).split(' ').slice(11, 15);
  return { own: (+user + +system) / TICKS_A_SECOND, children: (+childUser + +childSystem) / TICKS_A_SECOND };
}

/** A process and all that descend from it. */
export function familyOf(pid) {
  try {
    const lists = readdirSync(`/proc/${pid}/task`).map((thread) => read(`/proc/${pid}/task/${thread}/children`));
    return [pid, ...(lists.join(' ').match(/\d+/g) ?? []).flatMap(familyOf)];
  } catch {
    return [];
  }
}

const residentMb = (pid) => Number(/VmRSS:\s*(\d+)/.exec(read(`/proc/${pid}/status`))?.[1] ?? 0) / 1024;

/** Runs a command to its end. `servers` are the ids of other processes whose costs count as its own. */
export async function meter([program, ...args], { servers, ...options }) {
  const cpuSeconds = () => cpuOf('self').children + sum(servers.map((pid) => cpuOf(pid).own));
  const [cpuBefore, startedAt] = [cpuSeconds(), performance.now()];
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
  let printed = '';
  child.stderr.on('data', (text) => {
    printed = (printed + text).slice(-2000);
  });
  let peakMb = 0;
  // A browser does not wait for all its processes, so their time may never reach its parent's count.
  let sampledCpu = 0;
  const sampler = setInterval(() => {
    const family = familyOf(child.pid);
    peakMb = Math.max(peakMb, sum([...family, ...servers].map(residentMb)));
    sampledCpu = Math.max(sampledCpu, sum(family.map(cpuOf).map(({ own, children }) => own + children || 0)));
  }, SAMPLE_MS);
  const [status] = await once(child, 'close').finally(() => clearInterval(sampler));
  if (status !== 0) throw new Error(`${args[0]} ended with status ${status}:\n${printed}`);
  const seconds = (performance.now() - startedAt) / 1000;
  return { seconds, cpuSeconds: Math.max(sampledCpu, cpuSeconds() - cpuBefore), peakMb };
}
