import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, WeirError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1_000;

/** Waits out a server's outage, with one log line as it begins and one as it ends, however many calls meet it. */
export class Patience {
  private exhausted = false;
  private waitingCalls = 0;

  constructor(
    private readonly server: string,
    private readonly isTransient: (error: unknown) => boolean,
    private readonly log: Log,
  ) {}

  async persist<Result>(attempt: () => Promise<Result>): Promise<Result> {
    try {
      return await attempt();
    } catch (error) {
      if (!this.isTransient(error)) throw error;
      return this.waitOut(messageOf(error), attempt);
    }
  }

  /** Fails the calls that are waiting, so that a process can stop during an outage. */
  giveUp(): void {
    this.exhausted = true;
  }

  private async waitOut<Result>(cause: string, attempt: () => Promise<Result>): Promise<Result> {
    const { server } = this;
    if (this.waitingCalls++ === 0 && !this.exhausted) {
      this.log.warn(`${server} is unavailable (${cause}). Waiting for it.`, { server, cause });
    }
    try {
      for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
        await sleep(pauseMs);
        if (this.exhausted) throw new WeirError(`Stopped waiting for ${server} (${cause}).`);
        try {
          const result = await attempt();
          if (this.waitingCalls === 1) this.log.info(`${server} is back.`, { server });
          return result;
        } catch (error) {
          if (!this.isTransient(error)) throw error;
        }
      }
    } finally {
      this.waitingCalls--;
    }
  }
}
