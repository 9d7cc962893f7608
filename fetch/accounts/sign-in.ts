/** Signing in, as the requests that it takes. The caller makes each when the host's pace allows. */
import { type JsonValue, query } from 'jsonpath-rfc9535';
import type { SignIn } from '../../schemas/settings/accounts.ts';
import { fromRoot } from '../../schemas/settings/items.ts';
import { fillVariables } from '../../schemas/settings/variables.ts';
import { isSignOutUrl } from '../../urls/account-links.ts';
import { isSendable } from '../../web/http/cookies.ts';
import type { HttpRequest, HttpResponse } from '../../web/http/exchange.ts';
import { controlsOf, type Form } from './controls.ts';
import { type Account, lookOf } from './signs.ts';

export type Step = Pick<HttpRequest, 'url' | 'method' | 'body'> & { headers?: Record<string, string> };

/** `witness` is a page that shows the visitor to be signed in. */
export type SignedIn = { token?: string; witness?: string } | { refusal: string };

export type Steps<Result> = Generator<Step, Result, HttpResponse>;

interface Visited {
  url: string;
  response: HttpResponse;
  /** Where a redirect leads that was not followed. */
  next?: URL;
}

const MAX_REDIRECTS = 10;

/** Follows redirects within the origin. 307 and 308 repeat a POST, and the others make it a GET. */
function* visit(first: Step, mayFollow: (url: string) => boolean): Steps<Visited> {
  for (let [step, hops] = [first, 0]; ; hops++) {
    const response: HttpResponse = yield step;
    const { status, headers } = response;
    const next =
      (status >= 300 && status < 400 && headers.location && URL.parse(headers.location, step.url)) || undefined;
    if (next?.origin !== new URL(first.url).origin || hops === MAX_REDIRECTS || !mayFollow(next.href))
      return { url: step.url, response, next };
    step = status >= 307 ? { ...step, url: next.href } : { url: next.href };
  }
}

/** A page may also have forms to search and to register. The latter asks for the password twice. */
function formFor(forms: Form[], names: string[]): Form | undefined {
  const fit = (form: Form) => names.filter((name) => form.names.includes(name)).length - form.passwords.length / 10;
  return (
    forms.filter(({ passwords }) => passwords.length > 0).sort((a, b) => fit(b) - fit(a))[0] ??
    forms.find((form) => fit(form) === names.length)
  );
}

function filled({ fields }: SignIn): SignIn['fields'] {
  const fill = (value: SignIn['fields'][string]) =>
    typeof value === 'string' ? fillVariables(value, process.env) : value;
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, fill(value)]));
}

function post(url: string, from: string, type: string, body: string): Step {
  const headers = { 'content-type': type, origin: new URL(from).origin, referer: new URL(from).href };
  return { url, method: 'POST', headers, body: Buffer.from(body) };
}

/** Fills in the page's form. If the page has none, the fields go to `url` itself. */
function* submission(signIn: SignIn): Steps<Step | string> {
  const { origin } = new URL(signIn.url);
  if (signIn.send === 'json') return post(signIn.url, signIn.url, 'application/json', JSON.stringify(filled(signIn)));
  const { url, response, next } = yield* visit({ url: signIn.url }, () => true);
  if (next)
    return next.origin === origin ? 'its redirects do not end' : `it redirects to another origin, ${next.origin}`;
  const names = Object.keys(signIn.fields);
  const form = formFor(controlsOf(response).forms, names);
  if (form?.passwords.length && !form.passwords.some((name) => names.includes(name)))
    return `its form's fields are ${[...new Set(form.names)].join(', ').slice(0, 300)}, and signIn.fields lacks the password's`;
  const action = form ? URL.parse(form.action, url) : new URL(signIn.url);
  if (action?.origin !== origin) return `its form would send the password to another origin, ${action?.origin}`;
  const values = new URLSearchParams(form?.values);
  for (const [name, value] of Object.entries(filled(signIn))) values.set(name, String(value));
  return post(action.href, url, 'application/x-www-form-urlencoded', String(values));
}

function tokenIn({ body }: HttpResponse, path: string): string | undefined {
  try {
    const [token] = query(JSON.parse(body.toString()) as JsonValue, fromRoot(path));
    return typeof token === 'string' && isSendable(token) ? token : undefined;
  } catch {
    return undefined;
  }
}

/** `isAllowed` is robots.txt's word on the pages that the site leads to afterwards. */
export function* signInSteps(
  account: Account & { signIn: SignIn },
  isAllowed: (url: string) => boolean,
): Steps<SignedIn> {
  const { signIn } = account;
  const step = yield* submission(signIn);
  if (typeof step === 'string') return { refusal: step };
  const isOwnPage = (url: string) => new URL(url).pathname === new URL(signIn.url).pathname;
  const mayFollow = (url: string) => !isSignOutUrl(url) && (isOwnPage(url) || isAllowed(url));
  const { url, response } = yield* visit(step, mayFollow);
  const { status } = response;
  if (status === 401 || (status >= 400 && url === step.url)) return { refusal: `the site answered ${status}` };
  const { isMarked } = lookOf(response, url, account, false);
  const isAskedAgain = controlsOf(response).forms.some((form) => form.passwords.some((name) => name in signIn.fields));
  if (isAskedAgain && !isMarked) return { refusal: 'the site asked for the password again' };
  const token = signIn.token && tokenIn(response, signIn.token);
  if (signIn.token && !token) return { refusal: `the answer has no token at ${signIn.token}` };
  return { token, witness: isMarked && url !== step.url ? url : undefined };
}
