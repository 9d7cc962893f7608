import { hash } from 'node:crypto';
import type { Link } from '../schemas/records/link.ts';
import { urlIdentity } from './url.ts';

/** Stays the same for every version of a page. */
export const documentId = (job: string, url: string): string =>
  hash('sha256', `${job} ${urlIdentity(url)}`).slice(0, 32);

/** What the seen set holds for a link. */
export const fingerprintOf = ({ job, round, again, url }: Pick<Link, 'job' | 'round' | 'again' | 'url'>): bigint =>
  hash('sha256', `${job} ${round} ${again} ${urlIdentity(url)}`, 'buffer').readBigInt64BE();
