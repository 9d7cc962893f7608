import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';

/** The cores that this process may use. Node 20 does not see a container's CPU limit, so that is read here. */
export function usableCores(): number {
  try {
    const [quota, period] = readFileSync('/sys/fs/cgroup/cpu.max', 'utf8').split(' ');
    return Math.min(availableParallelism(), Number(quota) / Number(period) || Infinity);
  } catch {
    return availableParallelism();
  }
}
