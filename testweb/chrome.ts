import { constants, crc32, deflateRawSync } from 'node:zlib';
import { GRAMMARS, type Language } from './phrases.ts';
import { deck, type Random } from './random.ts';

/** A stretch of markup that all pages of a site share. It is compressed once, which keeps serving cheap. */
export interface Shared {
  plain: Buffer;
  deflated: Buffer;
}

export type Markup = (string | Shared)[];

const GZIP_HEADER = Buffer.from('1f8b0800000000000003', 'hex');
const LAST_BLOCK = deflateRawSync('');

/** Deflate blocks that end on a byte and refer to nothing before them can be joined in any order. */
const deflatePart = (plain: Buffer | string): Buffer =>
  deflateRawSync(plain, { level: 3, finishFlush: constants.Z_SYNC_FLUSH });

const share = (markup: string): Shared => ({ plain: Buffer.from(markup), deflated: deflatePart(markup) });

export const plainBody = (markup: Markup): Buffer =>
  Buffer.concat(markup.map((part) => (typeof part === 'string' ? Buffer.from(part) : part.plain)));

export function gzippedBody(markup: Markup): Buffer {
  const plain = plainBody(markup);
  const trailer = Buffer.alloc(8);
  trailer.writeUInt32LE(crc32(plain), 0);
  trailer.writeUInt32LE(plain.length, 4);
  const blocks = markup.map((part) => (typeof part === 'string' ? deflatePart(part) : part.deflated));
  return Buffer.concat([GZIP_HEADER, ...blocks, LAST_BLOCK, trailer]);
}

/** What stands above and below each page's content. The menus link to `paths` only. */
export function writeChrome(
  isFull: boolean,
  language: Language,
  paths: string[],
  random: Random,
): [top: Shared, bottom: Shared] {
  if (!isFull) return [share('</head><body><nav><a href="/">Home</a></nav>'), share('</body></html>')];

  const label = deck(GRAMMARS[language].slots.what ?? [], random);
  const token = () => random(36 ** 6).toString(36);
  const times = (count: number, write: (index: number) => string) =>
    Array.from({ length: count }, (_, index) => write(index)).join('');
  const item = () =>
    `<li class="menu-item menu-item-${random(9000)}"><a class="menu-link" href="${paths[random(paths.length)]}"><span>${label()}</span></a></li>`;
  const menu = () => `<div class="menu-column"><h3>${label()}</h3><ul class="menu">${times(12, item)}</ul></div>`;
  const rule = () => `.c-${token()}{margin:${random(40)}px auto;color:#${100 + random(900)};display:flex}`;
  const code = () => `function f${token()}(a,b){return a<b?"${token()}":window.state["${token()}"]||${random(9999)}}`;
  return [
    share(`<style>${times(220, rule)}</style><script>${times(200, code)}</script></head><body>
<header class="site-header"><a href="/">Home</a><nav>${times(8, menu)}</nav></header>`),
    share(`<aside class="sidebar">${times(2, menu)}</aside><footer class="site-footer">${times(4, menu)}
<p>This site is part of a test web. All of its text is generated.</p></footer><script>${times(240, code)}</script></body></html>`),
  ];
}
