import type { Random } from './random.ts';

const SHINGLE = 5;

/** Made-up words, or common Chinese characters, the first ones far likelier than the last. */
const UNITS = {
  en: { space: ' ', draw: (random: Random) => `w${random(1 + random(20_000)).toString(36)}` },
  zh: { space: '', draw: (random: Random) => String.fromCharCode(0x4e00 + random(1 + random(3000))) },
};

const shinglesOf = (units: string[]) =>
  new Set(units.slice(SHINGLE - 1).map((_, at) => units.slice(at, at + SHINGLE).join(' ')));

function jaccard(first: Set<string>, second: Set<string>): number {
  const shared = [...first].filter((shingle) => second.has(shingle)).length;
  return shared / (first.size + second.size - shared);
}

/** Two texts of 60 to 500 words or characters, whose Jaccard similarity over runs of five is from `least` to under `most`. */
export function nearPair(language: keyof typeof UNITS, random: Random, least: number, most: number): [string, string] {
  const { space, draw } = UNITS[language];
  const aim = (least + most) / 2;
  const keptShare = (2 * aim) / (1 + aim);
  for (;;) {
    const original = Array.from({ length: 60 + random(440) }, () => draw(random));
    const edits = Math.max(1, Math.round(original.length * (1 - keptShare ** (1 / SHINGLE))));
    const edited = [...original];
    for (let edit = 0; edit < edits; edit++) edited[random(edited.length)] = draw(random);
    const similarity = jaccard(shinglesOf(original), shinglesOf(edited));
    if (similarity >= least && similarity < most) return [original.join(space), edited.join(space)];
  }
}
