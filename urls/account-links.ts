/** Tells the links that sign in and out by their usual names. A name must be a whole segment, parameter or value. */
import { unescape as percentDecoded } from 'node:querystring';

const anyOf = (...names: string[]) => new RegExp(`^(?:${names.join('|')})$`, 'iu');

const SIGN_OUT = anyOf(
  '(?:user|do|account|member|session)?[-_]?(?:log|sign)[-_ ]?(?:out|off)',
  'abmelden|ausloggen|(?:se )?d[ée]connecter|d[ée]connexion|cerrar[-_ ]sesi[oó]n|uitloggen|afmelden|wyloguj',
  '退出(?:登录)?|登出|注销|ログアウト|로그아웃|выйти|выход',
);
const SIGN_IN = anyOf('(?:user|wp|account|member)?[-_]?(?:log|sign)[-_]?(?:in|on)', 'anmelden|connexion|用户登录');

const partsOf = (href: string): string[] =>
  percentDecoded(href.replace(/^(?:https?:)?\/\/[^/]*/, '')).split(/[/?&=:;.#]/);

export const isSignOutUrl = (href: string): boolean => partsOf(href).some((part) => SIGN_OUT.test(part));

/** Its text may name the user, as in "Log out (Ada)". */
export const isSignOutLink = ({ href, anchor }: { href: string; anchor: string }): boolean =>
  isSignOutUrl(href) || SIGN_OUT.test(anchor.replace(/\(.*\)/, '').trim());

/** An icon beside a sign-out link may lead to the same place, and have no text to tell it by. */
export function withoutSignOutLinks<Link extends { href: string; anchor: string }>(links: Link[]): Link[] {
  const signsOut = new Set(links.filter(isSignOutLink).map(({ href }) => href));
  return links.filter(({ href }) => !signsOut.has(href));
}

export const isSignInUrl = (href: string): boolean => partsOf(href).some((part) => SIGN_IN.test(part));
