import { isHeader, type Offer, offersInJson, parseJson, readFields } from './proxy-fields.ts';
import { maskLine, readProxyLine, routeFrom, type Scheme } from './proxy-line.ts';

export interface ProxyList {
  offers: Offer[];
  /** `shown` is the line with all that could be secret masked. */
  problems: { line: number; shown: string; problem: string }[];
}

const MAX_LINE_CHARS = 2000;
const INVISIBLE = /[\u200b-\u200f\u2060\ufeff]/g;
const COMMENT = /(?:^|\s)#.*|^\s*\/\/.*|^sep=.$/;
/** The first cell, if it is only a host or a heading, and the delimiter after it. */
const FIRST_CELL = /^(?:"[^"]*"|[\w. -]+?) *([,;\t|])|^[\w-]+\.[\w.-]+( ) *\d/;

function cellsOf(line: string, delimiter: string): string[] {
  if (delimiter === ' ') return line.split(/\s+/);
  const cell = new RegExp(`(?:^|[${delimiter}])(?: *"((?:[^"]|"")*)" *(?=[${delimiter}]|$)|([^${delimiter}]*))`, 'g');
  return [...line.matchAll(cell)].map(([, quoted, bare = '']) => quoted?.replaceAll('""', '"') ?? bare.trim());
}

/** Takes off what spreadsheets and copying put around a line. A password may end in a comma, but a port may not. */
const unwrapped = (line: string): string =>
  line.replace(/^(["'])(.*)\1[,;]*$/, '$2').replace(/^((?:.*@)?[^:]+:\d+|\w+:\/\/(?:.*@)?[^:]+:\d+)[,;]+$/, '$1');

/** An array's entries are numbered like lines. */
function readJsonList(json: unknown, scheme: Scheme, now: number): ProxyList {
  const entries = (Array.isArray(json) ? json : [json]).map((entry) => offersInJson(entry, scheme, now));
  const problem = { shown: 'that entry of the JSON list', problem: 'it holds no valid address' };
  const problems = entries.flatMap((offers, index) => (offers.length > 0 ? [] : { line: index + 1, ...problem }));
  return { offers: entries.flat(), problems };
}

/** Reads a list with a proxy on each line, a table with or without a header, or JSON. */
export function readProxyList(text: string, scheme: Scheme, now: number): ProxyList {
  const json = parseJson(text);
  if (json) return readJsonList(json, scheme, now);

  const list: ProxyList = { offers: [], problems: [] };
  let header: { names: string[]; delimiter: string } | undefined;

  function read(line: string) {
    if (line.length > MAX_LINE_CHARS) return { problem: 'the line is too long' };
    const delimiter = header?.delimiter ?? FIRST_CELL.exec(line)?.slice(1).find(Boolean);
    const cells = delimiter ? cellsOf(line, delimiter) : [line];
    if (header && /^[^"]*"[^"]*$/.test(line)) return { problem: 'a quote is not closed' };
    if (list.offers.length === 0 && !/[:@]/.test(line) && isHeader(cells)) {
      if (delimiter) header = { names: cells, delimiter };
      return undefined;
    }
    const fields = header && Object.fromEntries(header.names.map((name, column) => [name, cells[column]]));
    if (fields) return readFields(fields, scheme, now) ?? { problem: 'it has no host' };
    const [host, port, username, password] = cells;
    return port ? routeFrom({ host, port, username, password }, scheme) : readProxyLine(unwrapped(line), scheme);
  }

  for (const [index, raw] of text.split(/\r\n|\r|\n/).entries()) {
    const line = raw.replace(INVISIBLE, '').replaceAll('：', ':').replace(COMMENT, '').trim();
    const reading = /^[,;|"\s]*$/.test(line) ? undefined : read(line);
    if (reading && 'route' in reading) list.offers.push(reading);
    else if (reading)
      list.problems.push({ line: index + 1, shown: maskLine(line.slice(0, MAX_LINE_CHARS)), ...reading });
  }
  return list;
}
