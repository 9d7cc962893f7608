import { mountBounds, mountCorpus } from './corpus/views.ts';
import { mountOverview } from './overview.ts';
import { mountPages } from './pages.ts';
import { mountReview } from './review/view.ts';

/**
 * By their names in the address. The first is the default. A view fills its element when it is first shown, and is only
 * hidden after that.
 */
export const VIEWS: Record<string, [title: string, mount: (root: HTMLElement) => void]> = {
  overview: ['Overview', mountOverview],
  pages: ['Pages', mountPages],
  corpus: ['Corpus', mountCorpus],
  bounds: ['Bounds', mountBounds],
  review: ['Review', mountReview],
};
