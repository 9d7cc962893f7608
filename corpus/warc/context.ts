import { z } from 'zod';
import type { Page } from '../../schemas/records/page.ts';

/** An extension field, which other readers ignore. It holds what reprocessing needs and HTTP does not say. */
export const CONTEXT_FIELD = 'Weir-Context';

const context = z.object({
  fetch_id: z.string(),
  kind: z.enum(['page', 'sitemap', 'feed']),
  seed: z.string(),
  depth: z.int32().min(0),
  metadata: z.record(z.string(), z.string()),
  site_opt_out: z.string().nullable(),
  site_reserved: z.boolean(),
});

export type Context = z.output<typeof context>;

/** JSON in printable ASCII. */
export function writeContext({
  fetch_id,
  link: { kind, seed, depth, metadata },
  site_opt_out,
  site_reserved,
}: Page): string {
  const json = JSON.stringify({ fetch_id, kind, seed, depth, metadata, site_opt_out, site_reserved } satisfies Context);
  return json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export const readContext = (field: string): Context => context.parse(JSON.parse(field));
