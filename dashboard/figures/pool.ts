import type { RecordBus } from '../../backends/record-bus.ts';
import { topics } from '../../schemas/topics.ts';
import type { Pool } from '../page/wire.ts';

const TIERS = ['hot', 'warm', 'cold', 'banned'] as const;
const SHOWN_ADDRESSES = 50;

export async function readPool(records: RecordBus): Promise<Pool> {
  const all = await records.readTable(topics.ipScores);
  const members = all.filter(({ tier }) => tier !== 'retired');
  // A pool whose addresses have all retired shows as zeros, so that rules can tell it from no pool at all.
  const pools = [...new Set(all.map(({ terms }) => terms.pool))].sort();
  const countOf = (pool: string, tier: string) =>
    members.filter((member) => member.terms.pool === pool && member.tier === tier).length;
  return {
    tiers: pools.flatMap((pool) => TIERS.map((tier) => ({ pool, tier, count: countOf(pool, tier) }))),
    scores: Array.from(
      { length: 10 },
      (_, tenth) => members.filter(({ score }) => Math.min(9, Math.floor(score / 10)) === tenth).length,
    ),
    addresses: members
      .sort((a, b) => a.score - b.score || a.address.localeCompare(b.address))
      .slice(0, SHOWN_ADDRESSES)
      .map(({ address, terms: { pool }, tier, score, reason, success_rate, latency_ms }) => {
        return { address, pool, tier, score, reason, successRate: success_rate, latencyMs: latency_ms };
      }),
  };
}
