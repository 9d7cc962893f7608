/** Padding, a cache's comment, or a further response. */
const IS_NO_PART_OF_BODY = /^[\s\0]*(?:$|<!--|HTTP\/\d)/;

/**
 * Whether bytes that come after a body's stated length are the rest of it. Some servers count characters and send
 * bytes, or state the length from before a filter added to the page.
 */
export const continuesBody = (surplus: Buffer | undefined): boolean =>
  surplus !== undefined && surplus.length > 0 && !IS_NO_PART_OF_BODY.test(surplus.toString('latin1'));
