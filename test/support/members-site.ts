import { reply } from './virtual-crawl.ts';
import { htmlPage } from './virtual-web.ts';

export const PASSWORD = 'open sésame&1';

const html = (status, body, headers = {}) => reply(status, { 'content-type': 'text/html', ...headers }, body);
const form = (token, action = '/login') => `<form action="/search"><input name="q"></form>
<form method="post" action="${action}"><input type="hidden" name="csrf" value="${token}">
<input name="user"><input type="password" name="password"><button name="go" value="1">Go</button></form>`;

/** The ways in which sites meet a visitor whose session has ended. */
export const SHUT = {
  redirect: ({ path }) => reply(302, { location: `/login?next=${path}` }),
  401: () => reply(401),
  403: () => html(403, '<p>Members only</p>'),
  form: () => html(200, form('none')),
  teaser: () => html(200, '<p>The first lines</p>'),
};

/**
 * A site, as a function of a request, whose pages `/` and `/1` to `/N` only members see. A session lasts for `lasts`
 * pages. `/staff` is forbidden to all, and `/logout` and `/bye` end the session.
 */
export function membersSite({ pages = 12, lasts = Infinity, shut = SHUT.redirect, action } = {}) {
  const sessions = new Map();
  const links = [...Array.from({ length: pages }, (_, page) => `/${page + 1}`), '/staff', '/logout', '/bye'];
  const site = { signIns: 0, begin: (id) => sessions.set(id, lasts), answer };

  function signIn({ body, headers }) {
    const fields = Object.fromEntries(new URLSearchParams(String(body)));
    const isRight = fields.user === 'ada' && fields.password === PASSWORD && fields.go === '1';
    const id = `session-${++site.signIns}`;
    if (!isRight || !headers.cookie?.includes(`csrf=${fields.csrf}`)) return html(200, form('again'));
    site.begin(id);
    return reply(303, { location: '/', 'set-cookie': `id=${id}; HttpOnly` });
  }

  function answer(hit) {
    const [path] = hit.path.split('?');
    const id = /\bid=([\w-]+)/.exec(hit.headers.cookie)?.[1];
    if (path === '/login')
      return hit.method === 'POST' ? signIn(hit) : html(200, form('t1', action), { 'set-cookie': 'csrf=t1' });
    if (path !== '/' && !links.includes(path)) return reply(404);
    if (!(sessions.get(id) > 0)) return shut(hit);
    if (path === '/staff') return SHUT[403]();
    sessions.set(id, path === '/logout' || path === '/bye' ? 0 : sessions.get(id) - 1);
    return html(200, `${htmlPage(path, { links }).body}<a href="/bye">Sign out (Ada)</a>`);
  }
  return site;
}
