/** Code that runs inside a page. A page can tamper with it, so what comes back is checked like any other input. */

/** The browser's flags already leave these with no network. Without them, a page takes its fallback at once. */
export const WITHOUT_PEERS = `
  for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport', 'SharedWorker']) delete globalThis[name];
  delete Navigator.prototype.serviceWorker;`;

/** Notes when the page's last short timer is due. Longer ones are time-outs and reminders, which bring no text. */
export const WATCH_TIMERS = `
  globalThis.setTimeout = new Proxy(setTimeout, {
    apply(original, self, args) {
      const delay = Number(args[1]);
      if (delay <= 4000) globalThis.weirTimerDue = Math.max(globalThis.weirTimerDue ?? 0, performance.now() + delay);
      return Reflect.apply(original, self, args);
    },
  });`;

/** It holds for a while after the timer, so that what the timer sets off is seen first. */
export const AWAITS_TIMER = 'performance.now() < globalThis.weirTimerDue + 500';

/** A measure of what the page shows, which changes as it is filled in. */
export const CONTENT_SIZE = `
  document.readyState === 'loading' ? -1 : +(document.body?.textContent.length ?? 0) + 100 * document.links.length`;

/** The page as it now stands, as HTML. If that is longer than `maxLength`, only its length leaves the page. */
export const snapshotWithin = (maxLength: number): string => `(() => {
  for (const element of document.querySelectorAll('noscript')) element.remove();

  // A link to a place in the page can look like a hash route, and some routers name the place in a parameter.
  const isPlace = (id) => Boolean(id && document.getElementById(id));
  const placeOf = ({ hash }) => new URLSearchParams(hash.split('?')[1]).get('id');
  const links = [...document.links].filter(({ hash, pathname }) => hash && pathname === location.pathname);
  const namesPlaces = links.some((link) => isPlace(placeOf(link)));
  for (const link of links) {
    if (isPlace(link.hash.slice(1))) link.hash = '';
    else if (namesPlaces && placeOf(link)) link.hash = link.hash.split('?')[0];
  }

  // A router may have changed the address that relative links start from.
  const base = document.querySelector('base[href]') ?? document.createElement('base');
  base.href = document.baseURI.split('#')[0];
  document.head?.prepend(base);

  const shadowRoots = [];
  for (const roots = [document]; roots.length > 0; )
    for (const { shadowRoot } of roots.pop().querySelectorAll('*'))
      if (shadowRoot) roots.push(shadowRoot), shadowRoots.push(shadowRoot);
  const root = document.documentElement;
  const startTag = root.cloneNode().outerHTML.replace(/<\\/html>$/, '');
  const html = '<!doctype html>' + startTag + (root.getHTML?.({ shadowRoots }) ?? root.innerHTML) + '</html>';
  return html.length > ${maxLength} ? html.length : html;
})()`;
