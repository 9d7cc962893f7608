import { Parser } from 'htmlparser2';
import { toUtf8 } from '../../corpus/formats/charset.ts';
import type { HttpResponse } from '../../web/http/exchange.ts';

export interface Form {
  action: string;
  /** The names of all its inputs, and of those for passwords. */
  names: string[];
  passwords: string[];
  /** What a browser would send if nothing were typed: hidden tokens, ticked boxes and the first button. */
  values: [name: string, value: string][];
}

/** What a visitor can follow or fill in on a page. */
export interface Controls {
  source: string;
  isHtml: boolean;
  /** A button is a link with no `href`. */
  links: { href: string; anchor: string }[];
  forms: Form[];
}

const UNSENT_TYPES = new Set(['button', 'reset', 'file', 'image']);

function readMarkup(html: string): Pick<Controls, 'links' | 'forms'> {
  const links: Controls['links'] = [];
  const forms: Form[] = [];
  let link: Controls['links'][number] | undefined;
  let hasButton = false;

  // A form that is opened inside a table is closed early by the parser, so inputs go to the last one that was opened.
  function addInput({ name, value = '', type = '', checked, disabled }: Record<string, string>) {
    const [form, kind] = [forms.at(-1), type.toLowerCase()];
    if (!form || !name || disabled !== undefined || UNSENT_TYPES.has(kind)) return;
    form.names.push(name);
    if (kind === 'password') form.passwords.push(name);
    const isTickable = kind === 'checkbox' || kind === 'radio';
    if ((isTickable && checked === undefined) || (kind === 'submit' && hasButton)) return;
    hasButton ||= kind === 'submit';
    form.values.push([name, isTickable ? value || 'on' : value]);
  }

  new Parser({
    onopentag(tag, attributes) {
      if (tag === 'form') {
        forms.push({ action: attributes.action ?? '', names: [], passwords: [], values: [] });
        hasButton = false;
      } else if (tag === 'input') addInput(attributes);
      else if (tag === 'button') addInput({ type: 'submit', ...attributes });
      if (tag !== 'a' && tag !== 'button') return;
      link = { href: attributes.href ?? '', anchor: '' };
      links.push(link);
    },
    ontext(text) {
      if (link) link.anchor += text;
    },
    onclosetag(tag) {
      if (tag === 'a' || tag === 'button') link = undefined;
    },
  }).end(html);
  return { links, forms };
}

export function controlsOf({ headers, body }: HttpResponse): Controls {
  const type = headers['content-type'] ?? '';
  const source = /^$|text|html|json|xml/i.test(type) ? toUtf8(body, type).bytes.toString() : '';
  const isHtml = /html/i.test(type) || (type === '' && /^\s*</.test(source));
  return { source, isHtml, ...(isHtml ? readMarkup(source) : { links: [], forms: [] }) };
}
