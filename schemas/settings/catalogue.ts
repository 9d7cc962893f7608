import { z } from 'zod';

export interface CatalogueEntry {
  /** With its sections, as in `limits.bodySize`. */
  name: string;
  fallback: unknown;
  description: string;
}

function entriesOf(schema: z.core.JSONSchema._JSONSchema, path: string[], fallback?: unknown): CatalogueEntry[] {
  if (typeof schema === 'boolean') return [];
  if (!schema.properties) return [{ name: path.join('.'), fallback, description: schema.description ?? '' }];
  return Object.entries(schema.properties).flatMap(([key, field]) =>
    entriesOf(field, [...path, key], typeof field === 'boolean' ? undefined : field['x-fallback']),
  );
}

/** Every setting of a schema, with its default as a user would write it. */
export function catalogueOf(schema: z.ZodType): CatalogueEntry[] {
  const described = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      const { def } = zodSchema._zod;
      if (def.type === 'prefault') jsonSchema['x-fallback'] = def.defaultValue;
    },
  });
  return entriesOf(described, []);
}
