import { z } from 'zod';

/** The headings of `--help`, in their order. */
export const FLAG_GROUPS = ['Job', 'Scope', 'Corpus', 'Requests', 'Schedule', 'Proxies', 'Worker', 'General'] as const;

export type FlagGroup = (typeof FLAG_GROUPS)[number];

export interface Flag {
  group: FlagGroup;
  /** What help calls the value, as `n` in `--max-pages <n>`. A switch has none. */
  value?: string;
  repeatable?: boolean;
}

/**
 * A top-level setting gets a flag by ending in `.register(flags, { group, value })`. The flag's name, description,
 * choices and default are the setting's own.
 */
export const flags = z.registry<Flag>();
