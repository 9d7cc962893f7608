import type { Frontier, Lease } from '../backends/frontier.ts';
import { WeirError } from '../support/errors.ts';
import { until } from '../support/wait.ts';

/**
 * Holds every partition's lease while `use` runs, or throws `refusal` if a worker has one. A worker that has just died
 * keeps its own for `ttlMs`.
 */
export async function withLeases<Result>(
  frontier: Frontier,
  { partitions, ttlMs, refusal }: { partitions: number; ttlMs: number; refusal: string },
  use: (leases: Lease[]) => Promise<Result>,
): Promise<Result> {
  const leases: Lease[] = [];
  // A renewal that fails shows in the next write.
  const renewing = setInterval(() => frontier.renew(leases, ttlMs).catch(() => {}), ttlMs / 4);
  async function takeNext(): Promise<boolean> {
    const lease = await frontier.acquire(leases.length, ttlMs);
    return lease !== undefined && leases.push(lease) > 0;
  }
  try {
    for (let partition = 0; partition < partitions; partition++) {
      await until(takeNext, 200, ttlMs * 1.5);
      if (leases.length === partition) throw new WeirError(refusal);
    }
    return await use(leases);
  } finally {
    clearInterval(renewing);
    await Promise.all(leases.map((lease) => frontier.release(lease)));
  }
}
