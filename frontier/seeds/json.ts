import { UsageError, WeirError } from '../../support/errors.ts';
import { checkSeed, isRecord, parseJson, type SeedInput } from './parse-seed.ts';
import { collect, type Entry, isEvidentAddress, plainName, type SeedFile, type TextReader } from './seed-format.ts';

const MAX_ITEM_CHARACTERS = 16_000_000;

/** A seed from one JSON value of a file. Exports name their fields freely, so the URL's is found as a column is. */
export function seedOfJson(text: string, urlField: string | undefined): SeedInput {
  const value = parseJson(text);
  if (!isRecord(value) || (urlField === undefined && 'url' in value)) return checkSeed(value);
  const names = Object.keys(value);
  const named = names.filter((name) => plainName(name) === plainName(urlField ?? 'url'));
  const holdsAddress = (name: string) => typeof value[name] === 'string' && isEvidentAddress(value[name]);
  const [field, rival] = named.length > 0 || urlField !== undefined ? named : names.filter(holdsAddress);
  if (field === undefined) throw new WeirError(`the seed has no "${urlField ?? 'url'}" field`);
  if (rival !== undefined) throw new WeirError('several fields hold URLs; choose one with --url-column');

  const { [field]: url, ...others } = value;
  const seed = checkSeed({ ...others, url });
  if (typeof others.url === 'string') seed.metadata.url = others.url;
  return seed;
}

/** Reads a JSON array, or objects spread over several lines. */
export function createJsonReader(file: SeedFile): TextReader<SeedInput> {
  const split = createItemSplitter(file);
  return (piece) => collect(file, split(piece), (text) => seedOfJson(text, file.urlColumn));
}

/** Only finds where each item starts and ends. A streaming parser would stop at the first bad item, and name no line. */
function createItemSplitter(file: SeedFile): TextReader<Entry> {
  let item: Entry | undefined;
  let line = 1;
  let depth = 0;
  let state: 'value' | 'string' | 'escape' | 'comment' = 'value';
  let isArrayOpen = false;

  return (piece) => {
    const items: Entry[] = [];
    let itemAt = 0;
    const endItem = (end: number) => {
      if (item) items.push({ line: item.line, text: item.text + (piece ?? '').slice(itemAt, end) });
      item = undefined;
    };
    if (piece === undefined) {
      if (isArrayOpen && depth === 0) file.report(line, '', 'the JSON array is not closed; the file may be cut off');
      endItem(0);
      return items;
    }

    for (let at = 0; at < piece.length; at++) {
      const character = piece.charAt(at);
      if (character === '\n') {
        line++;
        state = 'value';
      } else if (state === 'escape') state = 'string';
      else if (state === 'string') state = character === '\\' ? 'escape' : character === '"' ? 'value' : 'string';
      else if (state === 'comment' || character <= ' ') continue;
      else if (depth === 0 && (character === '#' || (character === '/' && !item))) {
        endItem(at);
        state = 'comment';
      } else if (depth === 0 && (character === ',' || character === ']' || (character === '[' && !isArrayOpen))) {
        endItem(at);
        if (character !== ',') isArrayOpen = character === '[';
      } else {
        if (!item) [item, itemAt] = [{ line, text: '' }, at];
        if (character === '"') state = 'string';
        else if (character === '{' || character === '[') depth++;
        else if ((character === '}' || character === ']') && depth > 0 && --depth === 0) endItem(at + 1);
      }
    }
    if (item) item.text += piece.slice(itemAt);
    if (item && item.text.length > MAX_ITEM_CHARACTERS) {
      throw new UsageError(`${file.name}:${item.line}: a JSON value does not end`);
    }
    return items;
  };
}
