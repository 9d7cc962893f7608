import { buffer } from 'node:stream/consumers';
import { Splitter, type SplitterChunk } from '@zone-eu/mailsplit';
import { webUrl } from '../extraction/metadata.ts';
import { toUtf8 } from './charset.ts';
import { orDamaged } from './containers/damage.ts';
import type { Reader } from './format.ts';
import { UnreadablePage } from './page-content.ts';
import { readHtml } from './read-html.ts';

type Part = Extract<SplitterChunk, { type: 'node' }>;

/** Browsers write one level, and mail programs three. */
const MAX_NESTING = 8;

const depthOf = ({ parentNode }: Pick<Part, 'parentNode'>): number => (parentNode ? 1 + depthOf(parentNode) : 0);

/** The first HTML part is the page. Those after it are its frames, styles and images. */
async function findPage(body: Buffer): Promise<{ part: Part; pieces: Buffer[] }> {
  let page: { part: Part; pieces: Buffer[] } | undefined;
  for await (const chunk of new Splitter().end(body) as AsyncIterable<SplitterChunk>) {
    if (chunk.type === 'body') page?.pieces.push(chunk.value);
    if (chunk.type !== 'node') continue;
    if (page) break;
    if (depthOf(chunk) > MAX_NESTING)
      throw new UnreadablePage('nesting-too-deep', `MIME parts are nested more than ${MAX_NESTING} deep`);
    if (String(chunk.contentType).includes('html')) page = { part: chunk, pieces: [] };
  }
  if (!page) throw new Error('it has no HTML part');
  return page;
}

async function unpack(body: Buffer) {
  const { part, pieces } = await findPage(body);
  const html = await buffer(part.getDecoder().end(Buffer.concat(pieces)));
  const location = part.headers ? part.headers.getFirst('content-location') : undefined;
  return { ...toUtf8(html, `text/html; charset=${part.charset || ''}`), location };
}

/** A page as a browser saved it. Its links lead where they did at the address that it was saved from. */
export const read: Reader = async ({ url, body }, limits) => {
  const { bytes, charset, location } = await orDamaged('mhtml', () => unpack(body));
  return { charset, markup: bytes, ...(await readHtml(bytes, webUrl(location, url) ?? url, limits)) };
};
