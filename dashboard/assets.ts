import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { extname } from 'node:path';

export interface Reply {
  status?: number;
  type: string;
  body: string | Buffer;
}

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
};

/** The page's files by path. They are read once, so no request ever names a file. */
export function readAssets(): Map<string, Reply> {
  const folder = new URL('./page/', import.meta.url);
  const { resolve } = createRequire(import.meta.url);
  const files: [name: string, file: URL | string][] = [
    ...readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name): [string, URL] => [
      name,
      new URL(name, folder),
    ]),
    ['uplot.js', resolve('uplot/dist/uPlot.iife.min.js')],
    ['uplot.css', resolve('uplot/dist/uPlot.min.css')],
  ];
  return new Map(
    files.flatMap(([name, file]) => {
      const type = TYPES[extname(name)];
      return type ? [[name === 'index.html' ? '/' : `/${name}`, { type, body: readFileSync(file) }]] : [];
    }),
  );
}
