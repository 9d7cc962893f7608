/**
 * Node finds, reads and compiles each module on its own, and Weir with its libraries has over a thousand. That is half
 * of a short command's CPU, and each parser thread would pay it again. So the entries in dist/ are replaced with bundles.
 */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { build } from 'rolldown';

/** The program and the library share their chunks, so a user's step that imports Weir gets the classes that are running. */
const BUNDLES = [['cli/weir', 'index'], ['topologies/parse/parser-thread']];

/** Libraries that every crawl loads. Any other is loaded from node_modules. */
const INLINED = [
  '@exodus/bytes',
  'avsc',
  'chardet',
  'commander',
  'croner',
  'css-select',
  'csv-parse',
  'domhandler',
  'entities',
  'fastest-levenshtein',
  'fzstd',
  'htmlparser2',
  'ipaddr.js',
  'jsonpath-rfc9535',
  'lru-cache',
  'p-retry',
  'p-timeout',
  'rxjs',
  'socks',
  'tinyqueue',
  'tldts',
  'tough-cookie',
  'undici',
  'yaml',
  'zod',
];

/** Node scans a CommonJS file for its exports before it imports it, and `require` spares that. */
const required = (name) => `module.exports = require('node:module').createRequire(import.meta.url)('${name}');`;

/** What stands in for a library's entry. Those that have native code or start threads must stay in node_modules. */
const ENTRIES = {
  '@node-rs/crc32': required('@node-rs/crc32'),
  'classic-level': required('classic-level'),
  'lz4-napi': required('lz4-napi'),
  piscina: required('piscina'),
  // The build for Node is in ES5 and CommonJS, which is slower and cannot be pruned.
  rxjs: `export * from ${JSON.stringify(resolve('node_modules/rxjs/dist/esm/index.js'))};`,
  // The whole is a megabyte, mostly of fetch, WebSocket, caches and mocks.
  undici: `export { default as Client } from 'undici/lib/dispatcher/client.js';
    export { default as errors } from 'undici/lib/core/errors.js';`,
};

const packageOf = (specifier) => /^(?:@[^/]+\/)?[^/]+/.exec(specifier)[0];
const isOwn = (file) => !file.includes('node_modules');
const isExternal = (specifier, importer) =>
  importer !== undefined &&
  isOwn(importer) &&
  !/^[./\0]/.test(specifier) &&
  !(specifier in ENTRIES || INLINED.includes(packageOf(specifier)));

const replaceEntries = {
  name: 'replace-entries',
  resolveId: (specifier) => (specifier in ENTRIES ? `\0${specifier}` : undefined),
  load: (id) => ENTRIES[id.slice(1)],
};

/** A module finds its models, pages and threads by its own URL, which must stay that of its file in dist/. */
const keepModuleUrls = {
  name: 'keep-module-urls',
  transform: (code, file) =>
    file.startsWith(resolve('dist')) && code.includes('import.meta.url')
      ? code.replaceAll('import.meta.url', `new URL(WAY_TO_DIST + '${relative('dist', file)}', import.meta.url).href`)
      : undefined,
  renderChunk: (code, { fileName }) => code.replaceAll('WAY_TO_DIST', `'${relative(dirname(fileName), '.') || '.'}/'`),
};

/** The licences of the bundled libraries ask that their text goes with every copy. */
function writeLicences(files) {
  const folders = new Set(files.flatMap((file) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const texts = [...folders].sort().map((folder) => {
    const { name, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    return `${name} (${license})\n\n${file ? readFileSync(join(folder, file), 'utf8') : ''}`;
  });
  writeFileSync('dist/chunks/LICENSES.txt', texts.join('\n\n'));
}

/** A report is one file, so its script can import nothing. */
const bundleReportScript = () =>
  build({
    input: resolve('dist/dashboard/page/corpus/report.js'),
    output: { file: 'dist/dashboard/report.js', format: 'iife' },
  });

export async function bundle() {
  await bundleReportScript();
  const bundled = [];
  for (const entries of BUNDLES) {
    const { output } = await build({
      input: Object.fromEntries(entries.map((entry) => [entry, resolve('dist', `${entry}.js`)])),
      platform: 'node',
      external: isExternal,
      plugins: [replaceEntries, keepModuleUrls],
      output: { dir: 'dist', chunkFileNames: 'chunks/[name]-[hash].js', keepNames: true, comments: false },
    });
    bundled.push(...output.flatMap(({ moduleIds = [] }) => moduleIds));
  }
  writeLicences(bundled);
}
