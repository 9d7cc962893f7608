import { fileURLToPath } from 'node:url';
import { cached, runQuietly } from '../../scripts/services/cache.mjs';

const AIOHTTP_PACKAGES = ['aiohttp==3.14.5', 'uvloop==0.24.0', 'resiliparse==1.0.9'];
const SCRAPY_PACKAGES = ['scrapy==2.19.0', 'trafilatura==2.4.0', 'lxml_html_clean'];
const NODE_PACKAGES = ['@crawlee/cheerio@3.18.1', '@mozilla/readability@0.6.0', 'linkedom@0.18.15'];

const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));
const cacheName = (packages) =>
  packages
    .join('-')
    .replace(/[^\w.]+/g, '-')
    .replace(/^-/, '');

const installPythonPackages = (packages) =>
  cached(cacheName(packages), (folder) =>
    runQuietly('python3', ['-m', 'pip', 'install', '--target', folder, ...packages]),
  );

export const installNodePackages = (packages) =>
  cached(cacheName(packages), (folder) => runQuietly('npm', ['install', '--prefix', folder, ...packages]));

function weir({ seeds, out, seconds }) {
  const limits = `--time-limit ${seconds}s --max-rate 100 --max-connections 4 --allow-net 127.0.0.0/8`.split(' ');
  return { argv: [process.execPath, pathOf('../../dist/cli/weir.js'), 'crawl', seeds, '--out', out, ...limits] };
}

const python =
  (script, packages) =>
  ({ seeds, out, seconds }) => ({
    argv: ['python3', pathOf(script), seeds, out, String(seconds)],
    env: { PYTHONPATH: installPythonPackages(packages) },
  });

/** Each `command` crawls from the file `seeds` for `seconds`, and writes JSON Lines with `url` and `text` to `out`. */
export const CRAWLERS = {
  weir: { title: 'Weir, embedded', command: weir },
  'weir-services': { title: 'Weir, on the services', command: weir, needsServers: true },
  aiohttp: { title: 'aiohttp with resiliparse', command: python('aiohttp_crawler.py', AIOHTTP_PACKAGES) },
  scrapy: { title: 'Scrapy with trafilatura', command: python('scrapy_crawler.py', SCRAPY_PACKAGES) },
  crawlee: {
    title: 'Crawlee with Readability',
    command: ({ seeds, out, seconds }) => ({
      argv: [
        process.execPath,
        pathOf('crawlee-crawler.mjs'),
        seeds,
        out,
        String(seconds),
        installNodePackages(NODE_PACKAGES),
      ],
    }),
  },
};
