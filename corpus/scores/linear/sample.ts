import { Prose } from '../../filters/quality/prose.ts';
import type { Line, Tokens } from '../../tokens.ts';

const STRETCHES = 4;
/** How far a cut may move to reach the end of a sentence. */
const MAX_SHIFT = 150;
/** Stands for a piece of inline code or a formula, which a sentence uses as it would a word. */
export const EMBEDDED = '\ufffc';
const CODE_OR_FORMULA = /`[^`\n]+`|\$\$[^$]+\$\$|\$[^\s$](?:[^$\n]*[^\s$])?\$(?!\d)/g;
const HEADING_OR_QUOTE = /^(?:(?:- )?#{1,6} |> )+/gm;

/**
 * The part of a text whose style is measured: its prose, without code, formulas and tables. Of a long text it is a few
 * evenly spaced stretches, `wanted` characters in all, so that neither the cost nor the repetition grows with length.
 */
export function sampleOf(tokens: Tokens, wanted: number): string {
  const prose = Prose.of(tokens);
  const lines = prose.tokenCount > 0 ? prose.lines : tokens.lines;
  const length = lines.reduce((sum, { text }) => sum + text.length + 1, 0);
  const parts = length <= wanted ? lines.map(({ text }) => text) : stretchesOf(lines, length, wanted / STRETCHES);
  return parts.join('\n').replace(CODE_OR_FORMULA, EMBEDDED).replace(HEADING_OR_QUOTE, '');
}

function stretchesOf(lines: Line[], length: number, stretchLength: number): string[] {
  const step = length / STRETCHES;
  const parts: string[] = [];
  let lineStart = 0;
  let stretch = 0;
  for (const { text } of lines) {
    let part = '';
    for (; stretch < STRETCHES; stretch++) {
      const from = Math.floor(stretch * step + (step - stretchLength) / 2) - lineStart;
      if (from >= text.length) break;
      part += text.slice(cutAfter(text, from), cutAfter(text, from + stretchLength));
      if (from + stretchLength > text.length) break;
    }
    if (part !== '') parts.push(part);
    lineStart += text.length + 1;
  }
  return parts;
}

/** The first place from `at` on where a cut leaves a sentence whole, or failing that, a word. */
function cutAfter(line: string, at: number): number {
  if (at <= 0) return 0;
  const ahead = line.slice(at, at + MAX_SHIFT);
  const stop = ahead.search(/[.!?।؟] |[。\uff01\uff1f]/);
  if (stop >= 0) return at + stop + 1;
  return ahead.length < MAX_SHIFT ? line.length : at + Math.max(0, ahead.indexOf(' '));
}

/** At most `most` of the values, in a few runs from all over the list. */
export function evenStretches(values: number[], most: number): number[] {
  if (values.length <= most) return values;
  const run = most / STRETCHES;
  const step = Math.floor(values.length / STRETCHES);
  const taken: number[] = [];
  for (let at = 0; at < most; at++) taken.push(values[Math.floor(at / run) * step + (at % run)] ?? 0);
  return taken;
}
