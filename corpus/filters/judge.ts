import type { JobSettings } from '../../schemas/settings/job.ts';
import { isWithheld, type VerdictName } from '../../schemas/verdicts.ts';
import { type PageDirectives, type PageSignals, pageDirectives } from '../../web/rules/opt-outs.ts';
import type { PageContent } from '../formats/page-content.ts';
import type { FoundItem } from '../items/read-items.ts';
import { type Tokens, tokenize } from '../tokens.ts';
import { BlockList } from './block-list.ts';
import type { DropReason, FilterContext, FilteredPage } from './filter.ts';
import { FILTERS } from './filters.ts';
import { mask } from './masking.ts';

export interface Judgement {
  /** The page's content, masked if the job asks for it. */
  content: PageContent;
  tokens: Tokens;
  /** Whether its links may be followed. */
  follow: boolean;
  /** Set if the text is not for the corpus. */
  dropped?: DropReason;
  /** The site opted out or is blocked, so nothing of the page is stored, but for what `givesItems` allows. */
  isWithheld: boolean;
  givesItems: boolean;
}

const isJson = ({ format }: PageContent, headers: PageSignals['headers']): boolean =>
  format !== 'html' && /^[^;]*[/+]json\b/i.test(headers['content-type'] ?? '');

/** Decides all that can be decided from one page alone, for the parse stage and for `weir extract`. */
export class Judge {
  readonly #context: FilterContext;

  constructor(settings: JobSettings, workersList?: BlockList) {
    this.#context = { settings, blockLists: [new BlockList(settings.block), ...(workersList ? [workersList] : [])] };
  }

  judge(
    url: string,
    read: PageContent,
    facts: Pick<PageSignals, 'headers' | 'siteOptOut' | 'siteReserved'>,
  ): Judgement {
    const { userAgent, purpose, items, itemsDespiteNoindex } = this.#context.settings;
    const source = { url, html: read.format === 'html' ? read.markup : undefined };
    const signals = { ...facts, source, metaTags: read.metaTags, userAgent, purpose };
    const judgement = this.judgeText(url, read, pageDirectives(signals));
    const { dropped } = judgement;
    if (dropped?.rule !== 'noindex' || !isJson(read, facts.headers) || Object.keys(items).length === 0)
      return judgement;
    if (!this.judgeText(url, read, pageDirectives(signals, { despiteNoindex: true })).givesItems) return judgement;
    if (itemsDespiteNoindex) return { ...judgement, givesItems: true };
    return {
      ...judgement,
      dropped: { ...dropped, detail: `${dropped.detail}; itemsDespiteNoindex would store its items` },
    };
  }

  /** Judges a page whose directives are known. A stored one had none that withheld it. */
  judgeText(
    url: string,
    read: PageContent,
    directives: PageDirectives = { follow: true, withheld: undefined },
  ): Judgement {
    const content = this.#masked(read);
    const tokens = tokenize(content.text);
    const dropped = this.#filter({ url, content, tokens, directives });
    const withheld = dropped !== undefined && isWithheld(dropped.rule);
    return { content, tokens, follow: directives.follow, dropped, isWithheld: withheld, givesItems: !withheld };
  }

  #masked(content: PageContent): PageContent {
    const kinds = this.#context.settings.mask;
    if (kinds.length === 0) return content;
    const { text, title, author } = content;
    return { ...content, text: mask(text, kinds), title: mask(title, kinds), author: author && mask(author, kinds) };
  }

  /** The first firm reason to drop the page, or else the first doubtful one. */
  #filter(page: FilteredPage): DropReason | undefined {
    let doubt: DropReason | undefined;
    for (const filter of FILTERS) {
      const reason = filter(page, this.#context);
      if (reason && !reason.isDoubtful) return reason;
      doubt ??= reason;
    }
    return doubt;
  }
}

/** A reason to drop a page, as users see it. */
export function verdictFor(
  { rule, value, detail, isDoubtful }: DropReason,
  items: FoundItem[] = [],
): { verdict: VerdictName; value?: number; detail?: string } {
  const stored = items.filter(({ problems }) => problems.length === 0).length;
  // The page gave what it was fetched for, so it must not count as waste when hosts are judged by their yield.
  if (stored > 0) return { verdict: 'items', value: stored, detail: rule };
  return isDoubtful ? { verdict: 'review', value, detail: `${rule}: ${detail}` } : { verdict: rule, value, detail };
}
