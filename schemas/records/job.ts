import {
  array,
  boolean,
  double,
  int,
  map,
  nullable,
  record,
  string,
  timestamp,
  type ValueOf,
  withDefault,
} from '../avro.ts';

const settingsVersion = record('SettingsVersion', {
  /** Counts from 1. */
  version: int,
  settings: string,
  /** The command that made it, and the file that it read. */
  source: string,
  /** For an undo, the version that it brought back. */
  restores: nullable(int),
  changed_at: timestamp,
});

export type SettingsVersion = ValueOf<typeof settingsVersion>;

/** Settings that are tried on some of a job's hosts. */
const trial = record('Trial', {
  /** The version that the other hosts keep. A later version ends the trial. */
  version: int,
  settings: string,
  /** From 0 to 1. A hash of `salt` and a host's name decides whether the host is in it. */
  share: double,
  salt: int,
  started_at: timestamp,
  /** From then on it may become the job's next version. */
  due_at: timestamp,
  /** Set if it was taken back: when, why, and the measure that it harmed, if Weir did so. */
  ended_at: nullable(timestamp),
  reason: string,
  harm: string,
});

export type Trial = ValueOf<typeof trial>;
/** The settings of the process that last ran `weir crawl` for a job. No worker acts on them. */
const lastCrawl = record('LastCrawl', {
  /** The full path of the data folder. Empty if the job was on Kafka, where others can write this record. */
  folder: string,
  allow_net: array(string),
  /** The full path of `out`, or empty. */
  out: string,
  /** That file's size and time as the job left it, or empty if the job has not written it. */
  out_state: string,
  /** The full path of `warc`, or empty. */
  warc: string,
  /** The full paths of `steps`. They are only named to the user, and never run from here. */
  steps: array(string),
  /** By setting, the state of the files that decided what was kept. */
  files: map(string),
});

export type LastCrawl = ValueOf<typeof lastCrawl>;

const jobFields = {
  name: string,
  /** JSON: the settings as the user gave them. Workers add the defaults, and fill in secrets. */
  settings: string,
  /** The scope keys of its first seeds, so that links from one seed's site to another's are followed. */
  roots: array(string),
  paused: boolean,
  removed: boolean,
  /** Its first round. Removing a job starts a new one, which leaves all its queued URLs behind. */
  round: string,
  updated_at: timestamp,
};

export const jobRecord = record('Job', {
  ...jobFields,
  /** Its latest settings, oldest first. The last are in force. */
  history: withDefault(array(settingsVersion), []),
  /** It was paused before anyone gave it settings, so workers go on choosing them as for a job with no row. */
  lacks_settings: withDefault(boolean, false),
  /** The last round that `weir jobs run` started. */
  manual_round: withDefault(string, ''),
  /** The round that `weir crawl --fresh` last started. The job's counts begin there. */
  fresh_round: withDefault(string, ''),
  /** The settings that have changed and have yet to be applied to what the job has stored. */
  unapplied: withDefault(array(string), []),
  /** Its scope or depth has changed, so it may have queued or fetched pages that it would not reach now. */
  reach_changed: withDefault(boolean, false),
  /** The pages that a round fetched and the job no longer reaches. They do not count against `maxPages`. */
  out_of_reach: withDefault(record('OutOfReach', { round: string, pages: int }), { round: '', pages: 0 }),
  /** Its latest trials, oldest first. */
  trials: withDefault(array(trial), []),
  last_crawl: nullable(lastCrawl),
});

export const jobRecordOfFormat1 = record('Job', jobFields);

export type JobRecord = ValueOf<typeof jobRecord>;
