import { Cron } from 'croner';

const DAY_MS = 86_400_000;
/** The 29th of February may be eight years away. */
const MAX_LOOKBACK_MS = 16 * 366 * DAY_MS;

export interface Round {
  /** Its start in ISO 8601, so that names sort by time. */
  name: string;
  endsAt: number;
}

export const roundNamedFor = (startsAt: number): string => new Date(startsAt).toISOString();

/** A round that starts now. It sorts after the one under way, whatever this machine's clock says. */
export const roundAfter = (round: string, now: number): string =>
  roundNamedFor(Math.max(now, Date.parse(round) + 1 || 0));

export const isEarlier = (round: string, other: string): boolean => round < other;

/** How far the zone's clocks are ahead of UTC. */
function offsetAt(instant: number, zone: Intl.DateTimeFormat): number {
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(zone.format(instant)) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

/** The first instant at which the zone's clocks show `wall`. A time that they skip is read by the earlier offset. */
function instantOf(wall: number, zone: Intl.DateTimeFormat): number {
  const [before, after] = [offsetAt(wall - DAY_MS, zone), offsetAt(wall + DAY_MS, zone)];
  const shows = (offset: number) => offsetAt(wall - offset, zone) === offset;
  return wall - (shows(before) || !shows(after) ? before : after);
}

/**
 * The round that a schedule is in. It follows from the clock alone, so all workers agree on it with no leader, and a
 * restart finds the same one. The pattern is matched on wall time, so a time that the clocks repeat comes once.
 */
export function roundAt(schedule: string, timeZone: string, now: number): Round {
  const cron = new Cron(schedule, { utcOffset: 0 });
  const zone = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  const wallAfter = (wall: number) => cron.nextRun(new Date(wall))?.getTime() ?? Infinity;
  const startOf = (wall: number) => (wall === Infinity ? wall : instantOf(wall, zone));
  const wallNow = now + offsetAt(now, zone);

  let lookbackMs = 1000;
  while (startOf(wallAfter(wallNow - lookbackMs)) > now && lookbackMs < MAX_LOOKBACK_MS) lookbackMs *= 2;
  let [startsAt, wall] = [0, wallAfter(wallNow - lookbackMs)];
  for (; startOf(wall) <= now; wall = wallAfter(wall)) startsAt = startOf(wall);
  return { name: roundNamedFor(startsAt), endsAt: startOf(wall) };
}
