import { GRAMMARS, type Language } from './phrases.ts';
import { deck, type Random } from './random.ts';

export interface Prose {
  title: string;
  paragraphs: string[];
}

const SENTENCES_A_PARAGRAPH = 4;

/** An article that reads as its language does. Phrases are dealt like cards, so that it hardly repeats itself. */
export function writeProse(language: Language, random: Random, marker: string): Prose {
  const grammar = GRAMMARS[language];
  const write = createWriter(language, random, marker);
  const title = write(grammar.title);
  const nextPattern = deck(grammar.sentences, random);
  const paragraphs = Array.from({ length: 5 + random(3) }, (_, index) => {
    const patterns = Array.from({ length: SENTENCES_A_PARAGRAPH }, nextPattern);
    if (index === 1) patterns.splice(2, 0, grammar.marked);
    return patterns.map(write).join(grammar.space);
  });
  return { title, paragraphs };
}

/** The title that `writeProse` gives for the same random sequence. */
export const writeTitle = (language: Language, random: Random): string =>
  createWriter(language, random, '')(GRAMMARS[language].title);

function createWriter(language: Language, random: Random, marker: string): (pattern: string) => string {
  const slots = new Map(Object.entries(GRAMMARS[language].slots).map(([name, cards]) => [name, deck(cards, random)]));
  slots.set('number', () => String(12 + random(900))).set('marker', () => marker);
  return (pattern) => {
    const sentence = pattern.replace(/\{(\w+)\}/g, (slot, name: string) => slots.get(name)?.() ?? slot);
    return sentence.charAt(0).toUpperCase() + sentence.slice(1);
  };
}
