import { CookieJar as Jar, type SerializedCookie } from 'tough-cookie';

/** The cookies of one redirect chain, as plain data. */
export type CookieJar = readonly SerializedCookie[];

const MAX_COOKIES = 50;
const MAX_COOKIE_CHARS = 4096;
/** Node refuses to send a header with any other character. */
const SENDABLE = /^[\t -~\x80-\xff]+$/;

export const isSendable = (cookie: string): boolean => cookie.length <= MAX_COOKIE_CHARS && SENDABLE.test(cookie);

const open = (cookies: CookieJar) =>
  Jar.deserializeSync({ version: '', storeType: null, rejectPublicSuffixes: true, cookies: [...cookies] });

/** The jar after a response from `url`. */
export function withCookies(jar: CookieJar | undefined, url: string, setCookieHeader: string | undefined): CookieJar {
  if (!setCookieHeader) return jar ?? [];
  const opened = open(jar ?? []);
  for (const line of setCookieHeader.split('\n').slice(-MAX_COOKIES)) {
    if (isSendable(line)) opened.setCookieSync(line, url, { ignoreError: true });
  }
  return opened.serializeSync()?.cookies.slice(-MAX_COOKIES) ?? [];
}

/** The Cookie header for a request to `url`, if any cookie belongs there. */
export const cookieHeader = (jar: CookieJar | undefined, url: string): string | undefined =>
  (jar?.length && open(jar).getCookieStringSync(url)) || undefined;
