import type { RenderCause } from '../../schemas/records/render.ts';
import { PLACEHOLDER_BYTES, type Survey } from './survey.ts';

const THIN_TEXT_BYTES = 300;
/** A page with this many links in its body is an index, which needs no text. */
const INDEX_LINKS = 5;

/** Why a page with scripts seems to wait for them to fill it in, if it does. */
export function lackOf(survey: Survey): RenderCause | undefined {
  const { isAmple, ownText, ownLinks, links, hasEmptyBox, asksForScripts, emptyContainerAt } = survey;
  if (isAmple) return undefined;
  if (ownText <= PLACEHOLDER_BYTES && ownLinks === 0) return 'no-text';
  if (emptyContainerAt !== undefined) return 'empty-container';
  if ((hasEmptyBox || asksForScripts) && ownText < THIN_TEXT_BYTES && ownLinks < INDEX_LINKS) return 'no-text';
  return hasEmptyBox && links === 0 ? 'no-links' : undefined;
}

/** Whether what text a page has may be the site's, in a sidebar that is not marked as one. */
export const lacksHeadline = ({ hasHeadline, hasEmptyBlock, ownLinks }: Survey): boolean =>
  hasEmptyBlock && !hasHeadline && ownLinks < INDEX_LINKS;
