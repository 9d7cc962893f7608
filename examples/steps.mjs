// Steps of your own. Run them with: weir crawl --steps examples/steps.mjs URL

const WORDS_A_MINUTE = 220;

/** Drops advertisements, cuts a sign-off from the end of the text, and notes how long it takes to read. */
export function document({ title, text, word_count, metadata }) {
  if (/^sponsored\b/i.test(title)) return false;
  return {
    text: text.replace(/\n+Thanks for reading\b.*$/, ''),
    metadata: { ...metadata, reading_minutes: Math.ceil(word_count / WORDS_A_MINUTE) },
  };
}

/** Adds each price in cents, which add up without rounding errors. */
export function item({ fields }) {
  if (typeof fields.price === 'number') fields.cents = Math.round(fields.price * 100);
}
