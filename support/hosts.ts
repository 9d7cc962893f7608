import { getDomain } from 'tldts';

export const hostOf = (url: string): string => new URL(url).hostname;

/** The registrable domain, or the name itself for an IP literal or a single label. */
export const domainOf = (hostname: string): string => getDomain(hostname, { extractHostname: false }) ?? hostname;
