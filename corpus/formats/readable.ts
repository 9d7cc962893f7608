import { formatNamedBy, formatOfType } from './formats.ts';
import { fileNameOf } from './sniff.ts';

/** Types that say nothing of the content, which is then sniffed. */
const UNINFORMATIVE = new Set([
  '',
  'application/octet-stream',
  'binary/octet-stream',
  'application/unknown',
  'unknown/unknown',
  'application/download',
  'application/x-download',
  'application/force-download',
  'application/gzip',
  'application/x-gzip',
]);

/** JSON, XML and feeds, which are read for their items and links. */
const STRUCTURED = /^(?:application|text)\/(?:(?:[\w.-]+\+)?(?:xml|json)|(?:x-)?(?:rss|atom))$/;
/** A server that looks into a docx or an EPUB sees a zip archive. */
const ZIP = /^application\/(?:x-)?zip\b/;
const MEDIA = /^(?:image|audio|video|font)\//;

/** Common files that hold no text, or none that Weir reads. A row in the table of formats overrides this list. */
const UNREADABLE_EXTENSIONS = new Set(
  [
    'apng avif bmp eps gif heic ico jfif jpeg jpg png psd svg svgz tif tiff webp',
    '3gp avi flv m3u8 m4v mkv mov mp4 mpeg mpg ogv swf webm wmv',
    'aac aiff flac m4a mid midi mp3 oga ogg opus wav wma',
    '7z bz2 cab rar tar tbz2 tgz xz zip zst',
    'apk bin deb dll dmg exe img ipa iso jar msi rpm torrent wasm whl',
    'css js mjs eot otf ttf woff woff2',
    'doc mobi odp ods odt pps ppt pptx xls xlsx',
  ].flatMap((group) => group.split(' ')),
);

/** Whether a body of this type may hold text or links that Weir reads. Servers mislabel files, so the name counts too. */
export function isReadable(mediaType: string, url = ''): boolean {
  if (formatOfType(mediaType) || STRUCTURED.test(mediaType)) return true;
  const name = fileNameOf(url);
  if (ZIP.test(mediaType)) return !isUnreadableName(name);
  return UNINFORMATIVE.has(mediaType) || (!MEDIA.test(mediaType) && formatNamedBy(name) !== undefined);
}

/** Sitemaps and feeds are served under almost any type. */
export const isListingType = (mediaType: string): boolean => !MEDIA.test(mediaType);

/** `name` is in lower case. */
export function isUnreadableName(name: string): boolean {
  const dot = name.lastIndexOf('.');
  const isListed = dot >= 0 && (name.endsWith('.tar.gz') || UNREADABLE_EXTENSIONS.has(name.slice(dot + 1)));
  return isListed && !formatNamedBy(name);
}

/** Whether the URL names a file that is not worth a request. */
export function hasUnreadableExtension(url: string): boolean {
  const name = fileNameOf(url);
  // Wikis have articles such as /wiki/Node.js, and pages about files such as File:Map.png.
  return isUnreadableName(name) && !/^[^?#]*\/wiki\/[^/?#]*(?:[?#]|$)/.test(url) && !/^file(?::|%3a)/.test(name);
}

/** For a URL in a listing. Articles have names such as /moving-to-next.js, and a listing is far likelier to name those than scripts. */
export const namesUnreadableFile = (url: string): boolean =>
  hasUnreadableExtension(url) && !/\.(?:m?js|css|wasm)$/i.test(url);
