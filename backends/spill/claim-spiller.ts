import { randomUUID } from 'node:crypto';
import { messageOf } from '../../support/errors.ts';
import { withGrace } from '../../support/grace.ts';
import type { Log } from '../../support/log.ts';
import { oneAtATime } from '../../support/one-at-a-time.ts';
import type { ClaimRow } from '../claims.ts';
import { deleteGeneration, type Generations, readGenerations, rowsOfGeneration } from '../redis/generations.ts';
import type { RedisStore } from '../redis/redis-store.ts';
import type { SpilledClaims } from './spilled-claims.ts';

const LOOK_AFTER_MS = 1_000;
const LOOK_AFTER_FAILURE_MS = 60_000;
/** A process that dies while it spills keeps the others from it for this long. */
const TURN_MS = 60_000;
const ROWS_PER_INSERT = 20_000;
const CLOSE_GRACE_MS = 2_000;

/**
 * Moves each full generation of claims from Redis to the warehouse. A frozen generation never changes, and each step is
 * noted in Redis once it is done, so any process can repeat or finish what another began.
 */
export class ClaimSpiller {
  private readonly session = randomUUID();
  private timer: NodeJS.Timeout | undefined;
  private underWay: Promise<void> | undefined;
  private isClosed = false;

  constructor(
    private readonly store: RedisStore,
    private readonly cold: SpilledClaims,
    private readonly hotRows: number,
    private readonly log: Log,
  ) {}

  /** Spills soon, in the background, if there is a need. */
  wrote(afterMs = LOOK_AFTER_MS): void {
    if (this.timer || this.isClosed) return;
    this.timer = setTimeout(async () => {
      const failure = await this.spill().catch(messageOf);
      this.timer = undefined;
      if (failure === undefined || this.isClosed) return;
      this.log.warn(`Old claims stay in Redis for now: ${failure}`);
      this.wrote(LOOK_AFTER_FAILURE_MS);
    }, afterMs).unref();
  }

  /** Does all that is due, unless another process is at it. */
  readonly spill = oneAtATime(() => {
    this.underWay = this.spillAll();
    return this.underWay;
  });

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.timer);
    if (this.underWay) await withGrace(this.underWay, CLOSE_GRACE_MS);
  }

  private async spillAll(): Promise<void> {
    const isDue = ({ newest, swept, rows }: Generations) => swept < newest || rows >= this.hotRows;
    if (!isDue(await readGenerations(this.store))) return;
    try {
      while (await this.hasTurn()) {
        const now = await readGenerations(this.store);
        if (!isDue(now)) return;
        if (now.swept < now.spilled) await this.sweep(now.swept);
        else if (now.spilled < now.newest) await this.copy(now);
        else await this.store.write(['freeze', now.newest, Date.now()]);
      }
    } finally {
      await this.store.write(['takeSpillTurn', this.session, 1]);
    }
  }

  private async hasTurn(): Promise<boolean> {
    return !this.isClosed && (await this.store.write(['takeSpillTurn', this.session, TURN_MS])) === 1;
  }

  private async copy({ spilled: generation, firstFrozenAt, frozenAt }: Generations): Promise<void> {
    if (generation === 0) await this.cold.deleteBefore(firstFrozenAt);
    let held: ClaimRow[] = [];
    for await (const rows of rowsOfGeneration(this.store, generation)) {
      held = held.concat(rows);
      if (held.length < ROWS_PER_INSERT) continue;
      await this.cold.write(held.splice(0), frozenAt);
      if (!(await this.hasTurn())) return;
    }
    await this.cold.write(held, frozenAt);
    await this.store.write(['passGeneration', 'spilled', generation]);
  }

  private async sweep(generation: number): Promise<void> {
    await deleteGeneration(this.store, generation);
    await this.store.write(['passGeneration', 'swept', generation]);
  }
}
