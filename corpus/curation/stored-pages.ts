import type { Warehouse } from '../../backends/warehouse.ts';
import { again } from '../../schemas/records/again.ts';
import { type Document, type Draft, document as documentShape } from '../../schemas/records/document.ts';
import type { Link } from '../../schemas/records/link.ts';
import type { PageFacts } from '../draft.ts';
import type { Signature } from '../duplicates/signature.ts';
import type { PageSigns } from '../formats/page-content.ts';
import type { Version } from './version.ts';

/** All that the warehouse has of a URL whose text it still holds. */
export interface StoredPage {
  /** With its whole text, before anything was cut, for as long as its verdict keeps that. */
  page: Document;
  /** What the corpus has. */
  document: Document | null;
  verdict?: Omit<VerdictRow, 'text' | 'page'>;
  signs?: PageSigns;
}

interface VerdictRow {
  id: string;
  fetch_id: string;
  verdict: string;
  detail: string;
  text: string;
  page: string;
}

const DOCUMENT_COLUMNS = (documentShape.schema as { fields: { name: string }[] }).fields.map(({ name }) => name);
/** A document's `fetched_at` moves on by a millisecond at each revision, and no page is fetched twice within this. */
const SAME_FETCH_MS = 100;

function storedPage(document: Document | undefined, row: VerdictRow | undefined): StoredPage[] {
  if (!row) return document ? [{ page: document, document }] : [];
  const { text, page: json, ...verdict } = row;
  if (!json || !text) return document ? [{ page: document, document, verdict }] : [];
  const { signs, ...facts }: PageFacts = JSON.parse(json);
  if (!document) return [{ page: { ...facts, text }, document: null, verdict, signs }];
  const isItsOwn = Math.abs(Date.parse(facts.fetched_at) - Date.parse(document.fetched_at)) < SAME_FETCH_MS;
  const { content_hash, word_count, token_count } = facts;
  return [
    { page: isItsOwn ? { ...document, text, content_hash, word_count, token_count } : document, document, verdict },
  ];
}

/** The pages that a condition on `job` and `id` selects. */
export async function readStoredPages(
  warehouse: Warehouse,
  where: string,
  parameters: Record<string, unknown>,
): Promise<StoredPage[]> {
  const [documents, verdicts] = await Promise.all([
    warehouse.select<Document>(`SELECT ${DOCUMENT_COLUMNS} FROM corpus WHERE ${where}`, parameters),
    warehouse.select<VerdictRow>(
      `SELECT id, fetch_id, verdict, detail, text, page FROM verdicts WHERE ${where}`,
      parameters,
    ),
  ]);
  const documentOf = new Map(documents.map((document) => [document.id, document]));
  const verdictOf = new Map(verdicts.map((verdict) => [verdict.id, verdict]));
  const ids = new Set([...documentOf.keys(), ...verdictOf.keys()]);
  return [...ids].flatMap((id) => storedPage(documentOf.get(id), verdictOf.get(id)));
}

/** The link that would fetch a stored page again. */
const linkTo = ({ job, url, seed, depth, metadata, fetched_at }: Document): Link => ({
  ...{ job, url, seed, depth, metadata, found_at: Date.parse(fetched_at) },
  ...{ kind: 'page', parent: null, anchor: '', hops: 0, bare: false, priority: 0 },
  ...{ round: '', again: again.never, modified_at: null, visit: null, seed_ref: null },
});

export const revisionOf = ({ page, document, verdict }: StoredPage, signature: Signature): Version & Draft => ({
  fetch_id: verdict?.fetch_id ?? '',
  link: linkTo(page),
  document: page,
  ...signature,
  is_accepted: verdict?.verdict === 'kept' && verdict.detail === 'accepted',
  is_restored: false,
  revises: document,
});
