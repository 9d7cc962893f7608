import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import ipaddr from 'ipaddr.js';
import { UsageError } from '../support/errors.ts';

const MIN_TOKEN_LENGTH = 16;

export interface Access {
  token?: string;
  /** What the Host header may say, besides this machine's own names. */
  names: string[];
}

const isLoopback = (host: string): boolean =>
  host === 'localhost' || (isIP(host) !== 0 && ipaddr.process(host).range() === 'loopback');

export function checkExposure(host: string, { token = '' }: Access): void {
  if (isLoopback(host) || token.length >= MIN_TOKEN_LENGTH) return;
  throw new UsageError(
    `the dashboard needs a token to listen on ${host}: set WEIR_DASHBOARD_TOKEN to at least ${MIN_TOKEN_LENGTH} random characters`,
  );
}

/**
 * A web page can point a name of its own at 127.0.0.1 and then read from this server. Its requests carry that name,
 * so only known ones are served. An address cannot be rebound, and any may be this server's behind a port mapping.
 */
export function isKnownHost(header: string | undefined, boundTo: string, { names }: Access): boolean {
  const [, bracketed, plain] = /^(?:\[([^\]]+)\]|([^:]+))(?::\d*)?$/.exec(header?.toLowerCase() ?? '') ?? [];
  const name = bracketed ?? plain ?? '';
  if (isLoopback(name) || names.includes(name)) return true;
  return !isLoopback(boundTo) && (isIP(name) !== 0 || name === boundTo || name === hostname().toLowerCase());
}

/** Programs send the token as a bearer's. A browser asks its user, and sends it as a password. */
export function isAuthorized({ authorization = '' }: IncomingHttpHeaders, { token }: Access): boolean {
  if (!token) return true;
  const [, scheme = '', value = ''] = /^(bearer|basic) +(.+)$/i.exec(authorization) ?? [];
  const given =
    scheme.toLowerCase() === 'basic'
      ? Buffer.from(value, 'base64')
          .toString()
          .replace(/^[^:]*:/, '')
      : value;
  return timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', token, 'buffer'));
}
