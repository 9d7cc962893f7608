import { Cookie, CookieJar } from 'tough-cookie';
import type { SavedCookie } from '../../web/http/cookie-file.ts';
import { isSendable } from '../../web/http/cookies.ts';
import { type Http, type HttpRequest, type HttpResult, isFailure } from '../../web/http/exchange.ts';

/**
 * The cookies and token of one session with one origin, in memory only. Each session has its own, so that a late answer
 * to a request of the last one cannot overwrite them.
 */
export class Credentials {
  token?: string;
  readonly #jar = new CookieJar();
  readonly #origin: string;
  readonly #http: Pick<Http, 'get'>;

  constructor(origin: string, saved: SavedCookie[], http: Pick<Http, 'get'>) {
    this.#origin = origin;
    this.#http = http;
    const { hostname } = new URL(origin);
    for (const { domain, path, isSecure, name, value } of saved) {
      // Headers are sent as Latin-1, and so this gives the bytes that a browser sends.
      const [key, bytes] = [name, value].map((text) => Buffer.from(text).toString('latin1'));
      const wider = hostname.endsWith(`.${domain}`) ? domain : null;
      const cookie = new Cookie({ key, value: bytes, path, secure: isSecure, domain: wider });
      if (isSendable(`${key}=${bytes}`)) this.#jar.setCookieSync(cookie, origin, { ignoreError: true });
    }
  }

  /** Makes the request as this session. The response's cookies are taken out of it, so that they go nowhere else. */
  async send(request: HttpRequest): Promise<HttpResult> {
    const { url, headers } = request;
    if (new URL(url).origin !== this.#origin) return this.#http.get(request);
    const cookie = [this.#jar.getCookieStringSync(url), headers.cookie].filter(Boolean).join('; ');
    const own = { ...(cookie && { cookie }), ...(this.token && { authorization: `Bearer ${this.token}` }) };
    const result = await this.#http.get({ ...request, headers: { ...headers, ...own } });
    if (isFailure(result)) return result;
    const { 'set-cookie': given = '', ...rest } = result.headers;
    for (const line of given.split('\n').filter(isSendable)) this.#jar.setCookieSync(line, url, { ignoreError: true });
    return { ...result, headers: rest };
  }
}
