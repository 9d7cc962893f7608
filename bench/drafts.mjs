import { contentHashOf } from '../dist/corpus/draft.js';
import { signatureOf } from '../dist/corpus/duplicates/signature.js';
import { tokenize } from '../dist/corpus/tokens.js';

const PARAGRAPHS = 12;

/** A draft for the curator. Each number gives another text. */
export function draftOf(number) {
  const text = Array.from(
    { length: PARAGRAPHS },
    (_, place) => `Paragraph ${place} of document ${number} has words of its own.`,
  ).join('\n\n');
  const [url, content_hash] = [`https://example.org/story/${number}`, contentHashOf(text)];
  const names = { id: content_hash.slice(-32), job: 'default', url, host: 'example.org' };
  const document = { ...names, text, language: 'en', content_hash, fetched_at: new Date().toISOString() };
  return { link: { url, round: '', again: '' }, document, ...signatureOf(document, tokenize(text)) };
}
