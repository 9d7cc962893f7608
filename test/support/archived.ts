import { writeFileSync } from 'node:fs';
import { reprocess } from '../../dist/index.js';

/** Puts pages, given as HTML by URL, through the parse and curate stages into a data folder. No server is needed. */
export function storePages(pages, options, fetchedAt = '2026-01-02T03:04:05Z') {
  const records = Object.entries(pages).map(([url, html]) => {
    const block = `HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n${html}`;
    const head = `WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: ${url}\r\nWARC-Date: ${fetchedAt}`;
    return `${head}\r\nContent-Length: ${Buffer.byteLength(block)}\r\n\r\n${block}\r\n\r\n`;
  });
  writeFileSync(`${options.data}.warc`, records.join(''));
  return reprocess([`${options.data}.warc`], { threads: 1, ...options });
}
