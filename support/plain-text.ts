/** Hides the user and password of each URL in a text. */
export const maskCredentials = (text: string): string => text.replace(/(:\/\/)[^\s/"]{1,500}@/g, '$1***@');

/** Shows control and direction characters as escapes, so that crawled text cannot steer a terminal. */
export const printable = (text: string, keep = ''): string =>
  text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    keep.includes(character) ? character : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
