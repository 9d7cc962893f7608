import { withoutFormulas } from './extraction/math/tex.ts';
import { LanguageModel } from './language-model.ts';

/** The model's cost grows with its input, and a few stretches from all over a text tell as much as the whole. */
const STRETCH_LENGTH = 70;
const GLANCE_STRETCHES = 5;
/** A text that a glance leaves in doubt gets a longer look. */
const SURE_SCORE = 0.9;
const FULL_STRETCHES = 20;
const MIN_PROSE_LINE_LENGTH = 40;
const FENCE = /^[-\d. ]*```/;
/** The labels are Wikipedia's, and these two are not the ISO 639 codes of their languages. */
const ISO_CODES = new Map([
  ['als', 'gsw'],
  ['bh', 'bho'],
]);

export interface LanguageGuess {
  language: string;
  score: number;
}

let model: LanguageModel | undefined;

/** Names a text's language with fastText's `lid.176` model, which each thread loads on first use. */
export function identifyLanguage(markdown: string): LanguageGuess {
  const prose = proseOf(markdown);
  if (!/\p{L}/u.test(prose)) return { language: 'und', score: 0 };
  const glance = predict(sampleOf(prose, GLANCE_STRETCHES));
  const isSettled = glance.score >= SURE_SCORE || prose.length <= GLANCE_STRETCHES * STRETCH_LENGTH;
  return isSettled ? glance : predict(sampleOf(prose, FULL_STRETCHES));
}

function predict(sample: string): LanguageGuess {
  model ??= new LanguageModel();
  const { label, chance } = model.predict(sample);
  const code = label.replace('__label__', '');
  return { language: ISO_CODES.get(code) ?? code, score: Math.min(1, Math.round(chance * 1000) / 1000) };
}

/** The paragraphs. Code, formulas, tables and short lines count only on a page that has little else. */
function proseOf(markdown: string): string {
  let inCode = false;
  const lines = markdown
    .split('\n')
    .map(withoutFormulas)
    .filter((line) => {
      if (!FENCE.test(line)) return !inCode;
      inCode = !inCode;
      return false;
    });
  const prose = lines.filter(isProse).join(' ');
  return prose.length >= 3 * STRETCH_LENGTH ? prose : lines.join(' ').trim() || markdown;
}

function sampleOf(text: string, count: number): string {
  const step = Math.max(STRETCH_LENGTH, Math.floor(text.length / count));
  const stretches = Array.from({ length: count }, (_, index) =>
    text.slice(index * step, index * step + STRETCH_LENGTH),
  );
  const sample = stretches.join(step > STRETCH_LENGTH ? ' ' : '');
  // The model reads one line, and takes capitals for German or Japanese.
  return sample.replaceAll('\n', ' ').toLowerCase().toWellFormed();
}

const isProse = (line: string) => line[0] !== '|' && (line.length >= MIN_PROSE_LINE_LENGTH || line.endsWith('。'));
