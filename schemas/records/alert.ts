import { nullable, oneOf, record, string, timestamp, type ValueOf } from '../avro.ts';

export const ALERT_NAMES = [
  'stage-stalled',
  'pool-dry',
  'low-success',
  'breaker-open',
  'kept-collapsed',
  'text-collapsed',
  'fields-collapsed',
  'field-stopped-matching',
  'field-never-matched',
  'trial-taken-back',
] as const;

export type AlertName = (typeof ALERT_NAMES)[number];

export const alert = record('Alert', {
  name: oneOf<AlertName>(),
  /** The stage, pool, worker or host that it is about. */
  subject: string,
  message: string,
  /** Who raised it. It counts as firing only while that worker lives. */
  worker: string,
  started_at: timestamp,
  ended_at: nullable(timestamp),
});

export type Alert = ValueOf<typeof alert>;

export const alertKey = ({ name, subject }: Pick<Alert, 'name' | 'subject'>): string => `${name} ${subject}`;
