/**
 * A record can fit its Avro schema and still be of no use, and anyone may write JSON to a public topic. These checks
 * run as a record is read, and hold what the stages take for granted. One that throws makes a dead letter.
 */
import type { Deletion } from './records/deletion.ts';
import type { Document, Draft } from './records/document.ts';
import type { Link } from './records/link.ts';
import type { Page } from './records/page.ts';
import type { Rate } from './records/rate.ts';
import type { SeedResult } from './records/result.ts';

const DOCUMENT_ID = /^[\da-f]{32}$/;
const FINGERPRINT_BYTES = 8;

function need(isMet: boolean, fault: string): void {
  if (!isMet) throw new Error(fault);
}

export function checkUrl({ url }: { url: string }): void {
  need(typeof url === 'string' && /^https?:\/\//.test(url) && URL.canParse(url), 'it has no http or https URL');
}

export function checkId({ id }: { id: string }): void {
  need(DOCUMENT_ID.test(id), 'its id is not 32 hexadecimal digits');
}

export function checkLink(link: Link): void {
  checkUrl(link);
  need(URL.canParse(link.seed), 'its seed is no URL');
  need(/^[^\s/]+$/.test(link.job), 'it names no job');
}

export function checkPage(page: Page): void {
  checkUrl(page);
  checkLink(page.link);
}

export function checkDocument(document: Document): void {
  need(
    typeof document?.id === 'string' && typeof document.text === 'string',
    'it is no document with an id and a text',
  );
  checkUrl(document);
}

export function checkDraft({ document, link, fingerprints }: Draft): void {
  checkDocument(document);
  checkLink(link);
  checkId(document);
  need(!Number.isNaN(Date.parse(document.fetched_at)), 'its fetched_at is no time');
  need(fingerprints.length % FINGERPRINT_BYTES === 0, 'its fingerprints are cut short');
}

export function checkDeletion({ verdict }: Deletion): void {
  checkUrl(verdict);
  checkId(verdict);
}

export function checkResult(result: SeedResult): void {
  need(typeof result?.outcome === 'string' && !Number.isNaN(Date.parse(result.decided_at)), 'it is no result');
  checkId(result);
}

export function checkRate({ rate, connections }: Rate): void {
  need(rate > 0 && connections > 0, 'a limit of zero would hold the host for ever');
}
