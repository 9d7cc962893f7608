import { messageOf, UsageError } from './errors.ts';

type Matcher = (url: string) => boolean;

/** A star that repeats nothing in particular, or a list such as `{jpg,png}`. */
const GLOB_SIGN = /(?<![.)\]]|\\.)\*|\{[^{}]*[^\d,{}][^{}]*\}/;
const SURE_REGEX_SIGN = /\\|^\^|\$$/;
const REGEX_SIGN = /[()[|+*{]|^https\?/;

/**
 * Compiles an `--include` or `--exclude` pattern, which is read as what it looks like:
 * text found anywhere in the URL (`/private/`), a glob (`*.pdf`) or a regular expression (`\.pdf$`).
 * The prefixes `text:`, `glob:` and `re:` settle a doubt.
 */
export function compilePattern(text: string): Matcher {
  const [, kind = kindOf(text), body = ''] = /^(?:(text|glob|re):)?(.*)$/s.exec(text) ?? [];
  if (body.trim() === '') throw new UsageError('A URL pattern is empty');
  const contains: Matcher = (url) => url.includes(body);
  const matches = kind === 'text' ? contains : kind === 'glob' ? compileGlob(body) : compileRegex(body);
  // A pasted piece of a URL, such as `/wiki/Mercury_(planet)`, matches itself whatever it looks like.
  const matchesSpelling: Matcher = body === text ? (url) => matches(url) || contains(url) : matches;
  return (url) => matchesSpelling(url) || (url.includes('%') && matchesSpelling(readable(url)));
}

function kindOf(text: string): string {
  if (SURE_REGEX_SIGN.test(text)) return 're';
  if (GLOB_SIGN.test(text)) return 'glob';
  return REGEX_SIGN.test(text) ? 're' : 'text';
}

function compileRegex(source: string): Matcher {
  const ignoresCase = source.startsWith('(?i)');
  try {
    const regex = new RegExp(ignoresCase ? source.slice('(?i)'.length) : source, ignoresCase ? 'i' : '');
    // No URL starts with a slash, so `^/blog` can only mean the start of the path.
    if (/^\^\\?\//.test(regex.source)) return (url) => regex.test(url.replace(/^\w+:\/\/[^/]*/, ''));
    return (url) => regex.test(url);
  } catch (error) {
    const cause = messageOf(error).split(': ').at(-1);
    throw new UsageError(
      `The URL pattern ${source} is not a valid regular expression (${cause}); for plain text, write text:${source}`,
    );
  }
}

function compileGlob(glob: string): Matcher {
  const alternatives = expandBraces(glob)
    .flatMap((each) => (each.endsWith('/**') ? [each, each.slice(0, -'/**'.length)] : [each]))
    .flatMap((each) => (each.includes('/**/') ? [each, each.replaceAll('/**/', '/')] : [each]))
    .map((each) => (each.includes('*') || glob.endsWith('/**') ? each : `${each}*`).split(/\*+/));
  return (url) => {
    const withoutQuery = url.split('?', 1)[0] ?? url;
    return alternatives.some((pieces) => endsWithPieces(url, pieces) || endsWithPieces(withoutQuery, pieces));
  };
}

function expandBraces(glob: string): string[] {
  const [, head, list, tail] = /^(.*?)\{([^{}]*)\}(.*)$/s.exec(glob) ?? [];
  return list === undefined ? [glob] : list.split(',').flatMap((choice) => expandBraces(head + choice + tail));
}

/** Taking each piece at its first place needs no backtracking, so no URL can make a glob slow. */
function endsWithPieces(text: string, pieces: string[]): boolean {
  const last = pieces.at(-1) ?? '';
  let position = 0;
  for (const piece of pieces.slice(0, -1)) {
    const foundAt = text.indexOf(piece, position);
    if (foundAt < 0) return false;
    position = foundAt + piece.length;
  }
  return text.endsWith(last) && text.length - last.length >= position;
}

/** The URL as an address bar shows it, so that `/新闻/` matches its escaped form. */
function readable(url: string): string {
  try {
    return decodeURI(url);
  } catch {
    return url;
  }
}
