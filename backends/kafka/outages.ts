import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, WeirError } from '../../support/errors.ts';
import type { Log } from '../../support/log.ts';
import { busClosed } from '../bus-rules.ts';
import { typeOf } from './kafkajs.ts';

/** A leader's election or a group's loading is over sooner than this, and is not worth a line. */
const QUIET_MS = 2000;
const FIRST_WAIT_MS = 20;
const LONGEST_WAIT_MS = 500;

/** Answers that only an administrator can change. */
const REFUSALS = new Set([
  'CLUSTER_AUTHORIZATION_FAILED',
  'GROUP_AUTHORIZATION_FAILED',
  'GROUP_MAX_SIZE_REACHED',
  'INCONSISTENT_GROUP_PROTOCOL',
  'INVALID_GROUP_ID',
  'INVALID_RECORD',
  'INVALID_SESSION_TIMEOUT',
  'INVALID_TIMESTAMP',
  'INVALID_TOPIC_EXCEPTION',
  'MESSAGE_TOO_LARGE',
  'RECORD_LIST_TOO_LARGE',
  'TOPIC_AUTHORIZATION_FAILED',
  'UNSUPPORTED_VERSION',
]);

export const isRefusal = (error: unknown): boolean => REFUSALS.has(typeOf(error));

export const refusal = (task: string, error: unknown): WeirError =>
  new WeirError(`Kafka refused to ${task}: ${messageOf(error)} (${typeOf(error)}).`);

export const isPassing = (error: unknown): boolean =>
  error instanceof Error && error.name.startsWith('KafkaJS') && !isRefusal(error);

/** Retries for all users of a cluster, so that an outage is logged once, and its end once. */
export class Outages {
  readonly #log: Log;
  /** The outage is over when something succeeds and nothing else is stalled. */
  #stalled = 0;
  #isDown = false;
  #isClosed = false;

  constructor(log: Log) {
    this.#log = log;
  }

  /** Tries until `attempt` succeeds or fails for good. `task` completes "Kafka refused to". */
  async waitOut<Result>(task: string, attempt: () => Promise<Result>): Promise<Result> {
    let failingSince: number | undefined;
    let isStalled = false;
    try {
      for (let waitMs = FIRST_WAIT_MS; !this.#isClosed; waitMs = Math.min(waitMs * 2, LONGEST_WAIT_MS)) {
        try {
          const result = await attempt();
          if (this.#stalled === Number(isStalled)) this.#noteUp();
          return result;
        } catch (error) {
          if (!isPassing(error)) throw isRefusal(error) ? refusal(task, error) : error;
          failingSince ??= performance.now();
          if (!isStalled && performance.now() - failingSince >= QUIET_MS) {
            isStalled = true;
            this.#stalled++;
            this.#noteDown(messageOf(error));
          }
          await sleep(waitMs);
        }
      }
      throw busClosed();
    } finally {
      if (isStalled) this.#stalled--;
    }
  }

  close(): void {
    this.#isClosed = true;
  }

  #noteUp(): void {
    if (this.#isDown) this.#log.info('Kafka is available again.');
    this.#isDown = false;
  }

  #noteDown(cause: string): void {
    if (this.#isDown) return;
    this.#isDown = true;
    this.#log.warn(`Kafka is unavailable (${cause}). Work that needs it waits, and resumes by itself.`, { cause });
  }
}
