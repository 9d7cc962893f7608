import { filter, Subject } from 'rxjs';
import type { RecordBus } from '../backends/record-bus.ts';
import { isSound, type TableSource } from '../operators/table.ts';
import type { LiveSetting } from '../schemas/records/steering.ts';
import { describeLive, liveKey } from '../schemas/records/steering.ts';
import { applyLive, checkLive, copyOf } from '../schemas/settings/live.ts';
import type { WorkerSettings } from '../schemas/settings/worker.ts';
import { topics } from '../schemas/topics.ts';
import { messageOf } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import { ForgetList } from './forget-list.ts';

/** A copy of what operators have changed on the way: the tables `live-settings` and `bans`. */
export class Steering {
  readonly change$ = new Subject<void>();
  readonly forgetList = new ForgetList();
  readonly #records: RecordBus;
  readonly #log: Log;
  #settings = new Map<string, LiveSetting>();
  #follows = false;
  #lastRead = '[]';

  constructor(records: RecordBus, log: Log) {
    this.#records = records;
    this.#log = log;
  }

  get settings(): LiveSetting[] {
    return [...this.#settings.values()];
  }

  /** Resolves once caught up. A row that cannot be used changes nothing. */
  async follow(tables: TableSource): Promise<void> {
    this.#follows = true;
    const [settings, forgetList] = await Promise.all([
      tables.follow(topics.liveSettings),
      tables.follow(topics.forgetList),
    ]);
    settings.change$.pipe(filter(isSound)).subscribe(({ key, value }) => this.#set(key, value));
    forgetList.change$.pipe(filter(isSound)).subscribe(({ key, value }) => {
      this.forgetList.set(key, value);
      this.change$.next();
    });
  }

  /** For a command that does not follow the tables. */
  async refresh(): Promise<void> {
    if (this.#follows) return;
    const [settings, forgetList] = await Promise.all([
      this.#records.readTable(topics.liveSettings),
      this.#records.readTable(topics.forgetList),
    ]);
    this.forgetList.replace(forgetList);
    const read = JSON.stringify(settings);
    if (read === this.#lastRead) return;
    this.#lastRead = read;
    const usable = settings.filter((setting) => this.#isUsable(liveKey(setting), setting));
    this.#settings = new Map(usable.map((setting) => [liveKey(setting), setting]));
    this.change$.next();
  }

  /** Keeps a worker's own settings under the live ones from now on. */
  steer(current: WorkerSettings): void {
    const own = copyOf(current);
    this.change$.subscribe(() => applyLive(current, own, this.settings));
  }

  #isUsable(key: string, setting: LiveSetting): boolean {
    try {
      checkLive(setting);
      return true;
    } catch (error) {
      // A later release may have written a setting that this one lacks.
      this.#log.error(`This worker ignores the change to ${key}: ${messageOf(error)}`);
      return false;
    }
  }

  #set(key: string, setting: LiveSetting | null): void {
    if (setting && !this.#isUsable(key, setting)) return;
    const known = this.#settings.get(key);
    if (setting) this.#settings.set(key, setting);
    else this.#settings.delete(key);
    // At start-up too, or one that was set long ago would silently outrank this run's options.
    if (setting) this.#log.info(`Live setting: ${describeLive(setting)}.`);
    else if (known) this.#log.info(`Live setting ${known.name} has been unset.`);
    this.change$.next();
  }
}
