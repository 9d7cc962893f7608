/** Writes an ISO 8601 time for people. */
export type Clock = (time: string) => string;

export const utcClock: Clock = (time) => `${time.slice(0, 19).replace('T', ' ')} UTC`;

/** Swedish writes dates as ISO 8601 does. */
export const clockIn =
  (timeZone: string): Clock =>
  (time) =>
    new Date(time).toLocaleString('sv-SE', { timeZone, timeZoneName: 'short' });

export function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}
