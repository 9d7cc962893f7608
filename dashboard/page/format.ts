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

export function clock(at: number): string {
  const date = new Date(at);
  const time = date.toLocaleTimeString([], { hourCycle: 'h23' });
  return date.toDateString() === new Date().toDateString() ? time : `${date.toLocaleDateString()} ${time}`;
}

export const sum = <Row>(rows: Row[], pick: (row: Row) => number): number =>
  rows.reduce((total, row) => total + pick(row), 0);
