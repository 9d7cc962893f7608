/** One request. Redirects are the caller's to follow, since each hop is paced and checked against robots.txt. */
export interface HttpRequest {
  url: string;
  /** GET by default. Only signing in and a rendered page's scripts ask for the others. */
  method?: 'POST' | 'OPTIONS';
  body?: Buffer;
  /** Lower-case names. The client adds `accept` and `accept-encoding`. */
  headers: Record<string, string>;
  /** The deadline of the whole request, from the DNS lookup to the last byte. */
  timeoutMs: number;
  /** Caps the body as sent, and again once decompressed. */
  maxBodyBytes: number;
  /** Keeps the first `maxBodyBytes` of a longer body and does not fail, as robots.txt needs. */
  truncate?: boolean;
  /** Asked at the headers of a 2xx response, with the media type in lower case, or '' if there is none. */
  wants?: (mediaType: string) => boolean;
  route?: Route;
  signal?: AbortSignal;
}

/** A proxy, or a local address to send from, in place of the machine's default address. */
export type Route =
  | { kind: 'http' | 'https' | 'socks5'; host: string; port: number; username?: string; password?: string }
  | { kind: 'local'; host: string };

export interface HttpResponse {
  status: number;
  /** Lower-case names. Repeated fields are joined with a line feed, which no value can hold. */
  headers: Record<string, string>;
  /** With its content coding removed. */
  body: Buffer;
  wireBytes: number;
  /** Set by a fetcher that spent a page's turn on its session, to the URL that it asked. The page has yet to be fetched. */
  spentOn?: string;
}

export type FailureReason =
  | 'address-refused'
  | 'dns-not-found'
  | 'dns-failure'
  | 'connection-refused'
  | 'connection-reset'
  | 'host-unreachable'
  | 'network-down'
  | 'certificate'
  | 'tls'
  | 'timeout'
  | 'bad-response'
  | 'body-cut-short'
  | 'bad-encoding'
  | 'body-too-large'
  | 'unwanted-type'
  | 'proxy-unreachable'
  | 'proxy-auth'
  | 'proxy-error'
  | 'sign-in-failed'
  | 'signed-out'
  | 'sign-out-link'
  | 'aborted';

export interface HttpFailure {
  reason: FailureReason;
  /** One line that names the cause, with no secrets. */
  detail: string;
  /** Set if the response's head arrived. */
  status?: number;
}

export type HttpResult = HttpResponse | HttpFailure;

export const isFailure = (result: HttpResult): result is HttpFailure => 'reason' in result;

export interface Http {
  /** Never rejects. */
  get(request: HttpRequest): Promise<HttpResult>;
  close(): Promise<void>;
}
