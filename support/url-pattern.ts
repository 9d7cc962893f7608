import { messageOf, UsageError } from './errors.ts';

type Matcher = (url: string) => boolean;

/** A star that repeats nothing in particular, or a list such as `{jpg,png}`. */
const GLOB_SIGN = /(?<![.)\]]|\\.)\*|\{[^{}]*[^\d,{}][^{}]*\}/;
const SURE_REGEX_SIGN = /\\|^\^|\$$/;
const REGEX_SIGN = /[()[|+*{]|\?[/:]/;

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
  const regex = toRegex(source.replace(/^\(\?i\)/, ''), source.startsWith('(?i)') ? 'i' : '', source);
  // No URL starts with a slash, so `^/blog` can only mean the start of the path.
  if (/^\^\\?\//.test(regex.source)) return (url) => regex.test(url.replace(/^\w+:\/\/[^/]*/, ''));
  return (url) => regex.test(url);
}

function toRegex(source: string, flags: string, pattern: string): RegExp {
  try {
    return new RegExp(source, flags);
  } catch (error) {
    const cause = messageOf(error).split(': ').at(-1);
    throw new UsageError(`The URL pattern ${pattern} is not valid (${cause}); for plain text, write text:${pattern}`);
  }
}

/** A glob may start anywhere in the URL, and ends where the URL or its path does. */
function compileGlob(glob: string): Matcher {
  const regexes = expandBraces(glob.replace(/\?\(([^()]*)\)/g, '{$1,}'))
    .flatMap((each) => (each.endsWith('/**') ? [each, each.slice(0, -'/**'.length)] : [each]))
    .flatMap((each) => (each.includes('/**/') ? [each, each.replaceAll('/**/', '/')] : [each]))
    .map((each) => {
      const pieces = (glob.includes('*') ? each : `${each}*`).split(/\*+/).map(sourceOfPiece);
      const last = pieces.pop();
      // A lookahead is never backtracked into. Each piece stays at its first place, so no URL can make a glob slow.
      const leading = pieces.map((piece, index) => `(?=(.*?${piece}))\\${index + 1}`).join('');
      return toRegex(`^${leading}.*${last}(?:$|\\?)`, '', glob);
    });
  return (url) => regexes.some((regex) => regex.test(url));
}

/** `?` stands for any one character, except where it looks like the start of a query. */
const sourceOfPiece = (piece: string): string =>
  piece.replace(/\[!?[^\]]+\]|\?(?![\w-]+=|$)|(\W)/g, (wildcard, literal?: string) => {
    if (literal) return `\\${literal}`;
    return wildcard === '?' ? '.' : wildcard.replace('[!', '[^');
  });

function expandBraces(glob: string): string[] {
  const [, head, list, tail] = /^(.*?)\{([^{}]*)\}(.*)$/s.exec(glob) ?? [];
  return list === undefined ? [glob] : list.split(',').flatMap((choice) => expandBraces(head + choice + tail));
}

/** The URL as an address bar shows it, so that `/新闻/` matches its escaped form. */
function readable(url: string): string {
  try {
    return decodeURI(url);
  } catch {
    return url;
  }
}
