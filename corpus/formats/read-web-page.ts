import type { Reader } from './format.ts';
import { readHtml } from './read-html.ts';

export const read: Reader = async ({ url, utf8, charset }, limits) => ({
  charset,
  markup: utf8,
  ...(await readHtml(utf8, url, limits)),
});
