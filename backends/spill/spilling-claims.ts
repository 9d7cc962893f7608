import type { Log } from '../../support/log.ts';
import { RedisClaims } from '../redis/redis-claims.ts';
import type { RedisStore } from '../redis/redis-store.ts';
import type { Warehouse } from '../warehouse.ts';
import { ClaimSpiller } from './claim-spiller.ts';
import { SpilledClaims } from './spilled-claims.ts';

/** Claims of which Redis keeps about `hotRows`. `stop` ends the spilling, and leaves both stores open. */
export function spillingClaims(store: RedisStore, warehouse: Warehouse, hotRows: number, log: Log) {
  const cold = new SpilledClaims(warehouse, log);
  const spiller = hotRows < Infinity ? new ClaimSpiller(store, cold, hotRows, log) : undefined;
  async function stop(): Promise<void> {
    cold.close();
    await spiller?.close();
  }
  return { claims: new RedisClaims(store, { cold, spiller }), spiller, stop };
}
