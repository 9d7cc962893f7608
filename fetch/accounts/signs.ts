/** What one response shows of the session that it was asked for in. */
import type { SignIn } from '../../schemas/settings/accounts.ts';
import type { JobSettings } from '../../schemas/settings/job.ts';
import { isSignInUrl, isSignOutLink, isSignOutUrl } from '../../urls/account-links.ts';
import type { HttpResponse } from '../../web/http/exchange.ts';
import { controlsOf } from './controls.ts';

export type Account = Pick<JobSettings, 'signedInText' | 'signedOutText'> & { signIn?: SignIn };

/** A sign that the session has ended. A doubtful one is also seen on pages that are merely forbidden, or plain. */
export interface Sign {
  /** Completes "the page ...". */
  cause: string;
  isDoubtful: boolean;
}

export interface Look {
  sign?: Sign;
  /** It has a sign-out link or a `signedInText`. */
  isMarked: boolean;
}

const sure = (cause: string): Sign => ({ cause, isDoubtful: false });
const doubtful = (cause: string): Sign => ({ cause, isDoubtful: true });

export const SIGNS = {
  unauthorized: sure('answers 401'),
  redirect: sure('redirects to the sign-in page'),
  text: sure('has a signedOutText'),
  form: sure('is the sign-in form'),
  forbidden: doubtful('answers 403'),
  password: doubtful('asks for a password'),
  link: doubtful('links to the sign-in page'),
  unmarked: doubtful('lacks the sign-out link or signedInText of other pages'),
};

/** The parameters that a site adds when it sends a visitor to its sign-in page. */
const ADDED_PARAMETER = /next|return|redirect|continue|back|dest|from|url|goto|error|reason|expired/i;

function isSignInPage(url: URL | null, signIn?: SignIn): boolean {
  if (!url || isSignInUrl(url.href)) return url !== null;
  const own = signIn && new URL(signIn.url);
  // A home page may hold the form, and still be where other redirects end.
  if (!own || own.origin + own.pathname !== url.origin + url.pathname || own.pathname + own.search === '/')
    return false;
  return (
    [...own.searchParams.keys()].every((name) => url.searchParams.has(name)) &&
    [...url.searchParams].every(([name, value]) => own.searchParams.get(name) === value || ADDED_PARAMETER.test(name))
  );
}

/** `expectsMark` is set once the site's pages are known to show that the visitor is signed in. */
export function lookOf(response: HttpResponse, url: string, account: Account, expectsMark: boolean): Look {
  const { status, headers } = response;
  const { signIn, signedInText, signedOutText } = account;
  const { source, isHtml, links, forms } = controlsOf(response);
  const has = (text: string) => source.includes(text);
  const isMarked =
    signedInText.length > 0
      ? signedInText.some(has)
      : links.some(isSignOutLink) || forms.some(({ action }) => isSignOutUrl(action));
  const leadsToSignIn = (href: string) => !isSignInUrl(url) && isSignInPage(URL.parse(href, url), signIn);

  function sign(): Sign | undefined {
    if (status === 401) return SIGNS.unauthorized;
    if (status >= 300 && status < 400)
      return headers.location && leadsToSignIn(headers.location) ? SIGNS.redirect : undefined;
    if (status > 404) return undefined;
    if (signedOutText.some(has)) return SIGNS.text;
    const passwords = isSignInUrl(url) ? [] : forms.flatMap((form) => form.passwords);
    if (!isMarked && passwords.some((name) => signIn?.fields[name] !== undefined)) return SIGNS.form;
    if (passwords.length > 0) return SIGNS.password;
    if (isMarked) return undefined;
    if (status === 403) return SIGNS.forbidden;
    if (links.some(({ href }) => href && leadsToSignIn(href))) return SIGNS.link;
    return isHtml && (expectsMark || signedInText.length > 0) ? SIGNS.unmarked : undefined;
  }
  return { sign: sign(), isMarked };
}
