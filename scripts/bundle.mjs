/**
 * Node finds, reads and compiles each module on its own, and Weir with its libraries has over a thousand. That is half
 * of a short command's CPU, and each parser thread would pay it again. So the entries in dist/ are replaced with bundles.
 */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { build } from 'rolldown';

/** The program and the library share their chunks, so a user's step that imports Weir gets the classes that are running. */
const BUNDLES = [['cli/weir', 'index'], ['topologies/parse/parser-thread']];

/** Libraries of many files that every crawl loads. Any other is loaded from node_modules, as native ones must be. */
const INLINED = [
  'chardet',
  'css-select',
  'csv-parse',
  'domhandler',
  'entities',
  'htmlparser2',
  'jsonpath-rfc9535',
  'rxjs',
  'socks',
  'undici',
  'yaml',
  'zod',
];

const packageOf = (specifier) => /^(?:@[^/]+\/)?[^/]+/.exec(specifier)[0];
const isOwn = (file) => !file.includes('node_modules');
const isExternal = (specifier, importer) =>
  importer !== undefined && isOwn(importer) && !/^[./\0]/.test(specifier) && !INLINED.includes(packageOf(specifier));

/** A module finds its models, pages and threads by its own URL, which must stay that of its file in dist/. */
const keepModuleUrls = {
  name: 'keep-module-urls',
  transform: (code, file) =>
    isOwn(file) && code.includes('import.meta.url')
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
      plugins: [keepModuleUrls],
      output: { dir: 'dist', chunkFileNames: 'chunks/[name]-[hash].js', keepNames: true },
    });
    bundled.push(...output.flatMap(({ moduleIds = [] }) => moduleIds));
  }
  writeLicences(bundled);
}
