import { domainToASCII } from 'node:url';

/** The domain in an entry of a list, if there is one. Takes `*.example.org`, a URL, and a line of a hosts file. */
export function listedDomain(entry: string): string | undefined {
  const name = entry.replace(/^(?:0\.0\.0\.0|127\.0\.0\.1)\s+/, '').replace(/^\w+:\/\/|^\*?\./, '');
  const domain = domainToASCII(name.replace(/\.?(?::\d+)?(?:\/.*)?$/, ''));
  return /^[\w.-]+$/.test(domain) ? domain : undefined;
}
