import { withoutFormulas } from '../../extraction/math/tex.ts';
import { fenceIn, type Line, type Tokens, tokenize } from '../../tokens.ts';

/** A text without its code, formulas and tables, which rules made for sentences would condemn. */
export class Prose {
  readonly tokens: Tokens;
  readonly lines: Line[] = [];
  readonly tokenCount: number;
  readonly characters: number;
  /** Of the whole text, with its code, formulas and tables. */
  readonly allCharacters: number;
  readonly allTokenCount: number;

  static readonly #made = new WeakMap<Tokens, Prose>();

  /** Both the rules and the score ask for a text's prose, so it is kept as long as the tokens are. */
  static of(all: Tokens): Prose {
    const prose = Prose.#made.get(all) ?? new Prose(all);
    Prose.#made.set(all, prose);
    return prose;
  }

  private constructor(all: Tokens) {
    const hasFormulas = all.lines.some(({ text }) => withoutFormulas(text) !== text);
    const tokens = hasFormulas ? tokenize(all.lines.map(({ text }) => withoutFormulas(text)).join('\n')) : all;
    this.tokens = tokens;
    this.allTokenCount = all.hashes.length;
    let openFence: string | undefined;
    for (const line of tokens.lines) {
      const fence = fenceIn(line.text);
      if (openFence) openFence = fence === openFence ? undefined : openFence;
      else if (fence) openFence = fence;
      else if (!line.text.startsWith('|')) this.lines.push(line);
    }
    this.tokenCount = this.sum(({ first, end }) => end - first);
    this.characters = this.sum(({ characters }) => characters);
    this.allCharacters = all.lines.reduce((sum, { characters }) => sum + characters, 0);
  }

  sum(measure: (line: Line) => number): number {
    return this.lines.reduce((sum, line) => sum + measure(line), 0);
  }

  /** The share of the whole text that stands in such lines. Counting lines would let a few headings outvote a page. */
  shareOfLines(isCounted: (line: Line) => boolean): number {
    return this.sum((line) => (isCounted(line) ? line.characters : 0)) / this.allCharacters;
  }
}
