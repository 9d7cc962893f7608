import { array, boolean, record, string, timestamp, type ValueOf } from '../avro.ts';

export const jobRecord = record('Job', {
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
});

export type JobRecord = ValueOf<typeof jobRecord>;
