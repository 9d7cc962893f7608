import { FetchError } from './failures.ts';
import { MAX_HEAD_BYTES } from './headers.ts';

const STATUS_LINE = /^.{0,4}?HTTP\b\S*[ \t]+([1-9]\d\d)(?!\d)/i;
const FIELD = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)$/s;
const HOP_BY_HOP = new Set(['content-length', 'transfer-encoding', 'connection', 'upgrade']);

function fieldsOf(lines: string[]): [name: string, value: string][] {
  const fields: [string, string][] = [];
  for (const line of lines) {
    const text = line.replace(/[^\t -~\x80-\xff]/g, ' ');
    const previous = fields.at(-1);
    const [, name, value = ''] = FIELD.exec(text) ?? [];
    if (name) fields.push([name.toLowerCase(), value]);
    else if (previous && /^[ \t]/.test(text)) previous[1] += ` ${text.trim()}`;
  }
  return fields;
}

/** The one field that says where the body ends. With none, it ends when the connection does. */
function framingOf(fields: [string, string][]): string[] {
  const valuesOf = (wanted: string) =>
    fields.flatMap(([name, value]) => (name === wanted ? value.split(',').map((item) => item.trim()) : []));
  const codings = valuesOf('transfer-encoding').map((coding) => coding.toLowerCase());
  if (codings.includes('chunked')) return [`transfer-encoding: ${[...new Set(codings)].join(', ')}`];
  const lengths = new Set(
    valuesOf('content-length')
      .filter((length) => /^\d{1,15}$/.test(length))
      .map(Number),
  );
  if (lengths.size > 1) throw new FetchError('bad-response', 'the response states two different lengths');
  return [...lengths].map((length) => `content-length: ${length}`);
}

/** Rewrites a head, given as Latin-1 without its closing blank line, so that it means what a browser takes it to. */
export function repairHead(head: string): string {
  const [statusLine = '', ...lines] = head.trimStart().split(/[\r\n]+/);
  const status = STATUS_LINE.exec(statusLine)?.[1];
  if (!status) throw notHttp();
  const fields = fieldsOf(lines);
  const kept = fields.filter(([name]) => !HOP_BY_HOP.has(name)).map(([name, value]) => `${name}:${value}`);
  return [`HTTP/1.1 ${status} -`, ...kept, ...framingOf(fields), 'connection: close', '', ''].join('\r\n');
}

const notHttp = () => new FetchError('bad-response', 'the answer is not HTTP');

/** Passes a response on with its head repaired, and without the interim (1xx) heads before it. */
export async function* withRepairedHead(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let pending: string | undefined = '';
  for await (const chunk of chunks) {
    if (pending === undefined) {
      yield chunk;
      continue;
    }
    let searchFrom = Math.max(0, pending.length - 3);
    pending = (pending + chunk.toString('latin1')).trimStart();
    while (pending !== undefined) {
      if (pending.length >= 8 && !/HTTP/i.test(pending.slice(0, 8))) throw notHttp();
      const blankLine = /\n\r{0,2}\n/.exec(pending.slice(searchFrom, MAX_HEAD_BYTES));
      if (!blankLine) {
        if (pending.length > MAX_HEAD_BYTES) throw new FetchError('bad-response', 'the head is too large');
        break;
      }
      const headEnd: number = searchFrom + blankLine.index;
      const head = repairHead(pending.slice(0, headEnd));
      const rest: string = pending.slice(headEnd + blankLine[0].length);
      pending = head.startsWith('HTTP/1.1 1') ? rest.trimStart() : undefined;
      searchFrom = 0;
      if (pending === undefined) yield Buffer.from(head + rest, 'latin1');
    }
  }
}
