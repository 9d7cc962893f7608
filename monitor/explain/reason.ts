import { meaningOf } from '../../schemas/verdicts.ts';

const BOUND = /^(?:([\w.-]+): )?(under|over) ([\d.e-]+)$/;
const DOCUMENT_ID = /\b[\da-f]{32}$/;
const NAME_A_DOCUMENT = ['duplicate', 'near-duplicate', 'repeat', 'empty-template', 'already-held'];

interface Ruling {
  verdict: string;
  value: number | null;
  detail: string;
}

/** The id of the other document that a verdict names, as a duplicate's does. */
export const originalIdOf = ({ verdict, detail }: Ruling): string | undefined =>
  NAME_A_DOCUMENT.includes(verdict) ? DOCUMENT_ID.exec(detail)?.[0] : undefined;

/** A verdict in a sentence. `original` is the URL of the document that it names, if that is still known. */
export function reasonOf(ruling: Ruling, original?: string): string {
  const { verdict, value, detail } = ruling;
  const [, subject, side, bound] = BOUND.exec(detail) ?? [];
  // A held page's detail begins with the rule that it narrowly missed, and a low score's with the score's name.
  const rule = verdict === 'review' && subject ? subject : verdict;
  const meaning = (meaningOf(rule) ?? rule).replace(/\.$/, '').replaceAll('`', '');
  if (side && value !== null) {
    const measured = `${Number(value.toFixed(3))}, and the ${side === 'under' ? 'least' : 'most'} allowed is ${bound}`;
    return rule === 'low-score' ? `Its ${subject} score is ${measured}` : `${meaning}: it measures ${measured}`;
  }
  const particular = originalIdOf(ruling) ? original : detail;
  return particular ? `${meaning}: ${particular}` : meaning;
}
