export const NONE = '–';

export const count = (value: number): string => Math.round(value).toLocaleString('en-US');

export const rate = (value: number): string =>
  value >= 100 ? count(value) : String(Number(value.toPrecision(value < 1 ? 2 : 3)));

/** Rounds down, so that 100% means all. */
export const percent = (part: number, whole: number): string =>
  whole > 0 ? `${Math.floor((part * 1000) / whole) / 10}%` : NONE;

export function duration(seconds: number): string {
  if (seconds < 100) return `${Math.ceil(seconds)} s`;
  if (seconds < 6000) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${(seconds / 3600).toFixed(1)} h` : `${(seconds / 86_400).toFixed(1)} days`;
}

/** The server writes the times in its sentences for this zone. */
export const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Local time, with the date unless it is today's. Swedish writes both as ISO 8601 does. */
export function clock(at: number): string {
  const date = new Date(at);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString('sv-SE')
    : date.toLocaleString('sv-SE');
}

/** As a browser's address bar shows it. Marks that cannot be seen stay encoded. */
export function readableUrl(url: string): string {
  try {
    return decodeURI(url).replace(/[\p{C}\p{Z}]/gu, encodeURIComponent);
  } catch {
    return url;
  }
}

export const sum = <Row>(rows: Row[], pick: (row: Row) => number): number =>
  rows.reduce((total, row) => total + pick(row), 0);
