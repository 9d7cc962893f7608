import type { Command } from 'commander';
import type { AddressStatus } from '../../api/pool.ts';
import { formatCount, formatDuration, formatTable } from '../format.ts';
import { type Flags, optionsFrom, withCommonOptions } from '../options.ts';
import { print } from '../terminal.ts';

function describe(addresses: AddressStatus[], now: number): string {
  if (addresses.length === 0) return 'The pool is empty. Addresses join it when weir crawl or weir run has --proxies.';
  const counts = ['hot', 'warm', 'cold', 'banned'].map(
    (name) => `${formatCount(addresses.filter(({ tier }) => tier === name).length)} ${name}`,
  );
  const table = formatTable(
    ['ADDRESS', 'POOL', 'TIER', 'SCORE', 'OK %', 'MS', 'RETIRES IN', 'REASON'],
    addresses.map((row) => [
      row.address,
      row.region ? `${row.pool} (${row.region})` : row.pool,
      row.tier,
      row.score,
      row.success_rate * 100,
      row.latency_ms,
      row.retires_at === null ? '-' : formatDuration(Math.max(0, row.retires_at - now) / 1000),
      row.reason,
    ]),
  );
  return `${counts.join(', ')}\n\n${table}`;
}

async function runPool({ json, ...flags }: Flags): Promise<void> {
  const options = await optionsFrom(flags);
  const { pool } = await import('../../api/pool.ts');
  const addresses = await pool(options);
  print(json ? JSON.stringify(addresses) : describe(addresses, Date.now()));
}

export function poolCommand(program: Command): void {
  withCommonOptions(program.command('pool'))
    .description('show the proxies and local addresses, with their tiers, scores and reasons')
    .option('--json', 'print one JSON array')
    .action(runPool);
}
