import { sleep } from '../../support/wait.ts';
import type { Channel } from './channel.ts';
import type { Cluster } from './cluster.ts';
import { type Deferred, deferred } from './deferred.ts';
import { isRefusal, isTransient } from './errors.ts';
import { type Cursor, type Fetched, fetchFrom } from './fetch.ts';

/** An idle fetch waits at the broker, which answers as soon as there is a record. */
const FETCH_WAIT_MS = 5000;

export interface ReaderEvents<Of extends Cursor> {
  /** The cursor has already moved past the messages. */
  onFetched(fetched: Fetched<Of>): void;
  onFailure(error: Error): void;
}

/** Follows a set of partitions, with one fetch outstanding at each of their leaders. */
export class Reader<Of extends Cursor> {
  cursors: readonly Of[] = [];
  readonly #cluster: Cluster;
  readonly #events: ReaderEvents<Of>;
  readonly #lingerMs: number;
  /** Stands for the current run of fetches: what arrives over an earlier channel is dropped, and fetched again. */
  #channel?: Channel;
  #pause?: Deferred<void>;

  constructor(cluster: Cluster, events: ReaderEvents<Of>, lingerMs = 0) {
    this.#cluster = cluster;
    this.#events = events;
    this.#lingerMs = lingerMs;
  }

  /** Takes effect at once, because it hangs up on fetches that are waiting. With no cursors, the reader is closed. */
  follow(cursors: readonly Of[]): void {
    this.cursors = cursors;
    this.#channel?.close();
    this.#channel = undefined;
    if (cursors.length === 0) return;
    const channel = this.#cluster.newChannel();
    this.#channel = channel;
    this.#run(channel, cursors).catch((error) => {
      if (this.#channel !== channel) return;
      // Leaders may have moved, so the partitions are dealt out again.
      if (isTransient(error) || isRefusal(error)) return this.follow(cursors);
      channel.close();
      this.#channel = undefined;
      this.#events.onFailure(error);
    });
  }

  pause(): void {
    this.#pause ??= deferred();
  }

  resume(): void {
    this.#pause?.resolve();
    this.#pause = undefined;
  }

  async #run(channel: Channel, cursors: readonly Of[]): Promise<void> {
    const topics = [...new Set(cursors.map(({ topic }) => topic))].join(', ');
    // The first round does not wait, so that it shows at once whether every leader answers.
    const firstRound = await this.#cluster.waitOut(`serve ${topics}`, async () => {
      const leaders = await this.#cluster.byLeader(cursors);
      return Promise.all(
        leaders.map(async ([leader, led]) => ({ leader, led, first: await fetchFrom(channel, leader, led, 0) })),
      );
    });
    await Promise.all(
      firstRound.map(async ({ leader, led, first }) => {
        for (let fetched = first.splice(0); ; fetched = await fetchFrom(channel, leader, led, FETCH_WAIT_MS)) {
          for (const part of fetched) {
            while (this.#pause) await this.#pause.promise;
            if (this.#channel !== channel) return;
            part.cursor.next = part.next;
            // Kafka fills a response in the order asked, so a partition that was served goes to the back.
            led.push(...led.splice(led.indexOf(part.cursor), 1));
            this.#events.onFetched(part);
          }
          if (this.#lingerMs > 0 && !fetched.some(({ hasMore }) => hasMore)) await sleep(this.#lingerMs);
        }
      }),
    );
  }
}
