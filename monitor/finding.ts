import type { Alert } from '../schemas/records/alert.ts';

/** Something that is wrong now. It becomes an alert, which ends when it is no longer found. */
export type Finding = Pick<Alert, 'name' | 'subject' | 'message'>;

export const percent = (share: number): string => `${Math.floor(share * 100)}%`;

/** The first few of a list, as in `a, b, c and 12 more`. */
export const firstFew = (names: string[], few = 3): string =>
  names.slice(0, few).join(', ') + (names.length > few ? ` and ${names.length - few} more` : '');
