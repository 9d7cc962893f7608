import fc from 'fast-check';

export const SEEDED = { seed: 1, numRuns: 300 };

/** Text made of a format's own tokens and of noise, which reaches deeper into a parser than noise alone. */
export const soup = (...tokens) =>
  fc
    .array(
      fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...tokens) }, fc.string({ unit: 'binary', maxLength: 4 })),
      { maxLength: 40, size: 'max' },
    )
    .map((parts) => parts.join(''));

export const bytesOf = (text) =>
  fc.oneof(
    text.map((value) => Buffer.from(value)),
    fc.uint8Array().map((value) => Buffer.from(value)),
  );
