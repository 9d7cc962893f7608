/** What a bound on a score would do. A bound is counted in hundredths, so that it falls on the edge of a bin. */
import { sizeOf } from './parts.ts';
import type { Contents, Score, ScoreBin, Size } from './wire.ts';

const SAMPLES_A_SIDE = 4;

export interface Outcome {
  /** Of the corpus as it is. A document that lacks the score stays. */
  staying: Size;
  leaving: Size;
  /** Pages that today's bound dropped and this one would not. They have yet to meet the check for duplicates. */
  returning: Size;
  /** The ids of pages nearest to the bound on each side, nearest first. */
  above: string[];
  below: string[];
}

export function outcomeOf(whole: Size, { kept, dropped }: Score, bound: number): Outcome {
  const passes = ({ hundredths }: ScoreBin) => hundredths >= bound;
  const fails = (bin: ScoreBin) => !passes(bin);
  const nearestFirst = [...kept, ...dropped].sort(
    (a, b) => Math.abs(a.hundredths - bound) - Math.abs(b.hundredths - bound),
  );
  const examplesOf = (bins: ScoreBin[]) => bins.flatMap(({ examples }) => examples).slice(0, SAMPLES_A_SIDE);
  const leaving = sizeOf(kept.filter(fails));
  return {
    staying: { documents: whole.documents - leaving.documents, tokens: whole.tokens - leaving.tokens },
    leaving,
    returning: sizeOf(dropped.filter(passes)),
    above: examplesOf(nearestFirst.filter(passes)),
    below: examplesOf(nearestFirst.filter(fails)),
  };
}

/** YAML would read some bare words as numbers or booleans, and JSON's strings are YAML's too. */
const quoted = (text: string) =>
  /^[a-z][\w./-]*$/i.test(text) && !/^(true|false|null)$/i.test(text) ? text : JSON.stringify(text);

/** The lines for `weir.yaml` that set the bound, and the command that applies them to what is stored. */
export function settingFor({ job }: Pick<Contents, 'job'>, { name, setting: { model, label } }: Score, bound: number) {
  const named = Object.entries({ model, label }).flatMap(([key, value]) => (value ? `${key}: ${quoted(value)}` : []));
  const lines = ['scores:', `  ${quoted(name)}: { ${[...named, `min: ${bound / 100}`].join(', ')} }`];
  if (job === '' || job === 'default') return { yaml: lines.join('\n'), command: 'weir recurate' };
  const nested = ['jobs:', `  ${quoted(job)}:`, ...lines.map((line) => `    ${line}`)];
  return { yaml: nested.join('\n'), command: `weir recurate --job ${job}` };
}
