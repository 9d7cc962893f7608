import { z } from 'zod';
import { count, duration, section, size } from './kinds.ts';

const ISO_TIME = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?$/;

function timeOf(given: string | Date): Date {
  if (given instanceof Date) return given;
  const iso = ISO_TIME.exec(given);
  const day = given.slice(0, 'YYYY-MM-DD'.length);
  // A time with no zone is in UTC, as the tables are.
  if (iso && z.iso.date().safeParse(day).success) return new Date(iso[1] || given === day ? given : `${given}Z`);
  // A bare number may be a year, so a duration needs its unit.
  const ago = /[a-z]/i.test(given) ? duration().safeParse(given).data : undefined;
  return new Date(Date.now() - (ago ?? Number.NaN));
}

/** What one export takes. These belong to the call, and have no place in a settings file. */
export const exportChoices = section({
  table: z.string().optional(),
  where: z.string().trim().min(1, 'expected a condition in SQL').optional(),
  since: z
    .union([z.string(), z.date()])
    .refine(
      (given) => !Number.isNaN(timeOf(given).getTime()),
      'expected a time such as 2026-03-01T12:00Z, or a duration such as 24h',
    )
    .transform(timeOf)
    .optional(),
  shardSize: z
    .union(
      [
        count(1).transform((rows) => ({ rows })),
        z
          .string()
          .regex(/b$/i)
          .pipe(size() as z.ZodType<number, string>)
          .transform((bytes) => ({ bytes })),
      ],
      { error: 'expected a number of rows, or a size such as 500MB' },
    )
    .optional(),
});

export type ExportChoices = z.input<typeof exportChoices>;
