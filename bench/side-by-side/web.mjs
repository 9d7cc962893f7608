import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startTestWeb } from '../../dist/testweb/test-web.js';

const ADDRESSES = Array.from({ length: 100 }, (_, index) => `127.20.0.${index + 1}`);
/** More than any of the crawlers can fetch in a run. */
const SITE = { pages: 2000, weight: 'full', gzip: true, delayMs: 40 };

function certify(folder) {
  const names = `subjectAltName=${ADDRESSES.map((address) => `IP:${address}`)}`;
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 2 -keyout key.pem -out cert.pem -subj /CN=bench.test';
  execFileSync('openssl', [...request.split(' '), '-addext', names], { cwd: folder, stdio: 'ignore' });
  return { key: readFileSync(join(folder, 'key.pem')), cert: readFileSync(join(folder, 'cert.pem')) };
}

export async function startWeb(protocol, folder) {
  const tls = protocol === 'https' ? certify(folder) : undefined;
  const { sites, close } = await startTestWeb({ sites: ADDRESSES.map((address) => ({ ...SITE, address, tls })) });
  const markers = new Map(sites.flatMap((site) => site.pageUrls.map((url, page) => [url, () => site.markerOf(page)])));
  return {
    seeds: sites.map(({ home }) => home),
    env: tls && { NODE_EXTRA_CA_CERTS: join(folder, 'cert.pem'), SSL_CERT_FILE: join(folder, 'cert.pem') },
    hasItsText: ({ url, text }) => markers.has(url) && text.includes(markers.get(url)()),
    close,
  };
}
