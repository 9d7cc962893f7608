import type { Document, Draft } from '../../schemas/records/document.ts';
import type { Tokens } from '../tokens.ts';
import { TEXT_FINGERPRINTS, textFingerprints } from './fingerprints.ts';
import { packPassages } from './passages.ts';
import { templateFingerprint } from './template.ts';

/** All that the curate stage compares documents by. */
export type Signature = Pick<Draft, 'fingerprints' | 'passages'>;

/** A draft with this is kept whatever other documents hold. */
export const NO_SIGNATURE: Signature = { fingerprints: Buffer.alloc(0), passages: Buffer.alloc(0) };

export const signatureOf = (document: Document, tokens: Tokens): Signature => ({
  fingerprints: Buffer.concat([textFingerprints(document.content_hash, tokens), templateFingerprint(document, tokens)]),
  passages: packPassages(document.host, tokens),
});

/** The verdict on a draft, by the first of its fingerprints that another document holds. */
export const duplicateKind = (index: number) =>
  index === 0 ? 'duplicate' : index < TEXT_FINGERPRINTS ? 'near-duplicate' : 'empty-template';
