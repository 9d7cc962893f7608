import { hash } from 'node:crypto';
import { afterFailure, nextVisit } from '../frontier/revisits/revisit.ts';
import type { ItemRecord } from '../schemas/records/item.ts';
import type { Link } from '../schemas/records/link.ts';
import type { Attempt } from '../schemas/records/queued-url.ts';
import type { Verdict } from '../schemas/records/verdict.ts';
import { type Write, write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import type { VerdictName } from '../schemas/verdicts.ts';
import { answerTo } from '../seeds/answers.ts';
import { hostOf } from '../support/hosts.ts';
import { maskCredentials } from '../support/plain-text.ts';
import { documentId } from './identity.ts';

const PAYLOAD_BYTES = 64 * 1024;

export interface Ruling {
  verdict: VerdictName;
  value?: number;
  detail?: string;
  text?: string;
  keepTextMs?: number;
  draft?: string;
  page?: string;
  scores?: Verdict['scores'];
}

interface Subject {
  job: string;
  url: string;
  fetchId?: string;
}

export function verdictOf(subject: Subject, ruling: Ruling, now: number): Verdict {
  const { job, url, fetchId = '' } = subject;
  const { verdict, value = null, detail = '', text = '', keepTextMs, draft = null, scores = {}, page = '' } = ruling;
  const id = documentId(job, url);
  return {
    id,
    fetch_id: fetchId,
    job,
    url,
    host: hostOf(url),
    verdict,
    value,
    detail,
    text,
    text_expires_at: keepTextMs === undefined ? null : now + keepTextMs,
    draft,
    decided_at: now,
    scores,
    page,
  };
}

export const verdictOn = (subject: Subject, ruling: Ruling, now: number): Write =>
  write(topics.verdicts, verdictOf(subject, ruling, now));

export interface Cause {
  stage: string;
  reason: string;
  detail: string;
}

/** The dead letter of a URL that could not be fetched or read, its verdict and its answer. A repeat visit is put off instead. */
export function failedUrl(
  link: Link,
  { history = [], ...cause }: Cause & { history?: Attempt[] },
  now: number,
): Write[] {
  const { job, url } = link;
  const letter = {
    ...cause,
    id: documentId(job, url),
    job,
    url,
    host: hostOf(url),
    history,
    payload: '',
    link: { ...link, visit: null, seed_ref: null },
    failed_at: now,
  };
  // A person can tell whether a block page was one, and ask the site for access.
  const verdict = cause.reason === 'block-page' ? 'review' : 'failed';
  return [
    write(topics.deadLetters, letter),
    link.visit
      ? write(topics.links, nextVisit(link, afterFailure(link.visit, now)))
      : verdictOn(link, { verdict, detail: `${cause.reason}: ${cause.detail}` }, now),
    ...answerTo(link, { outcome: 'failed', reason: cause.reason, detail: cause.detail }, now),
  ];
}

/** Its id comes from its content, so a replay makes the same dead letter again. */
export function unreadableRecord({ bytes, ...cause }: Cause & { bytes: Buffer }, now: number): Write {
  const id = hash('sha256', bytes).slice(0, 32);
  const payload = maskCredentials(bytes.toString('utf8', 0, PAYLOAD_BYTES));
  const detail = maskCredentials(cause.detail);
  return write(topics.deadLetters, {
    ...cause,
    detail,
    id,
    job: '',
    url: '',
    host: '',
    history: [],
    payload,
    link: null,
    failed_at: now,
  });
}

/** Its page's verdict stands, since the page's text and other items may be fine. */
export function failedItem(item: ItemRecord, link: Link | null, cause: Omit<Cause, 'stage'>, now: number): Write {
  const { id, job, url, host, fields: payload } = item;
  return write(topics.deadLetters, {
    ...cause,
    stage: 'parse',
    id,
    job,
    url,
    host,
    history: [],
    payload,
    link,
    failed_at: now,
  });
}

export type DamagedRecord = Omit<Cause, 'stage'> & { job: string; url: string };

/** A record of an archive, whose URL may be lost or garbled. `detail` says where it lies, and so gives its id. */
export function damagedRecord(record: DamagedRecord, now: number): Write {
  const id = hash('sha256', `${record.url} ${record.detail}`).slice(0, 32);
  const place = { stage: 'reprocess', url: maskCredentials(record.url), host: URL.parse(record.url)?.hostname ?? '' };
  return write(topics.deadLetters, { ...record, ...place, id, history: [], payload: '', link: null, failed_at: now });
}
