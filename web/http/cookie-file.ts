/** Reads the Netscape format that curl, wget and browsers' extensions save. No message may quote the file. */
import { UsageError } from '../../support/errors.ts';
import { readTextFile } from '../../support/text-file.ts';

export interface SavedCookie {
  domain: string;
  coversSubdomains: boolean;
  path: string;
  isSecure: boolean;
  /** Infinity for one that lasts as long as the browser's session. */
  expiresAt: number;
  name: string;
  value: string;
}

const HTTP_ONLY = /^#HttpOnly_/i;
const FLAG = /^(?:true|false)$/i;
/** Seconds since 1970. Python leaves them out for a session's cookie. */
const EXPIRY = /^(?:-?\d+(?:\.\d+)?)?$/;

/** An editor may have turned the tabs into spaces. Then only the value can have a space in it. */
function fieldsOf(line: string): string[] {
  if (line.includes('\t')) return line.split('\t').map((field) => field.trim());
  const words = line.split(/ +/);
  return words.length > 7 ? [...words.slice(0, 6), words.slice(6).join(' ')] : words;
}

function cookieOf(line: string): SavedCookie | undefined {
  const [domain = '', subdomains = '', path = '', secure = '', expiry = '', name, value = '', ...more] = fieldsOf(line);
  if (name === undefined || more.length > 0 || !FLAG.test(subdomains) || !FLAG.test(secure) || !EXPIRY.test(expiry))
    return undefined;
  return {
    // wget adds the port.
    domain: domain.toLowerCase().replace(/^\.|(?<!:.*):\d+$/g, ''),
    coversSubdomains: /true/i.test(subdomains),
    path,
    isSecure: /true/i.test(secure),
    expiresAt: Number(expiry) > 0 ? Number(expiry) * 1000 : Infinity,
    name,
    value,
  };
}

export function readCookieFile(path: string): SavedCookie[] {
  const text = readTextFile(path);
  if (/^\s*(?:\[\s*[{\]]|\{)/.test(text))
    throw new UsageError(`${path} is JSON. Export the cookies in the Netscape format, as cookies.txt.`);
  const cookies = text.split(/\r\n?|\n/).flatMap((written, index) => {
    const line = written.trim().replace(HTTP_ONLY, '');
    if (line === '' || line.startsWith('#')) return [];
    const cookie = cookieOf(line);
    if (cookie) return cookie;
    throw new UsageError(
      `${path}, line ${index + 1}: expected a cookie's domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value, apart by tabs.`,
    );
  });
  if (cookies.length === 0) throw new UsageError(`${path} has no cookies.`);
  return cookies;
}

export const isForHost = ({ domain, coversSubdomains }: SavedCookie, host: string): boolean =>
  host === domain || host === `[${domain}]` || (coversSubdomains && host.endsWith(`.${domain}`));
