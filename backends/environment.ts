import { UsageError } from '../support/errors.ts';

export type Env = Record<string, string | undefined>;

/** What the WEIR_* variables choose. A back end with no server is embedded. */
export interface BackendChoice {
  namespace: string;
  partitions: number | undefined;
  kafka: string[] | undefined;
  redis: string | undefined;
  clickhouse: string | undefined;
  registry: string | undefined;
}

/** Fits a topic's prefix, a key's prefix and a database's name alike. */
const NAMESPACE = /^[a-z][\w-]{0,62}$/i;
const CLICKHOUSE_OWN_DATABASE = /^(system|information_schema)$/i;
const MAX_PARTITIONS = 4096;

export function chooseBackends(env: Env): BackendChoice {
  const read = (name: string) => env[name]?.trim() || undefined;

  const namespace = read('WEIR_NAMESPACE') ?? 'weir';
  if (!NAMESPACE.test(namespace)) {
    const rule = 'a letter and then at most 62 letters, digits, "_" or "-"';
    throw new UsageError(`WEIR_NAMESPACE must be ${rule}, not ${JSON.stringify(namespace)}.`);
  }
  if (CLICKHOUSE_OWN_DATABASE.test(namespace)) {
    throw new UsageError(`WEIR_NAMESPACE cannot be "${namespace}", which is a database of ClickHouse's own.`);
  }
  const partitions = read('WEIR_PARTITIONS');
  if (partitions && !(/^[1-9]\d*$/.test(partitions) && Number(partitions) <= MAX_PARTITIONS)) {
    throw new UsageError(
      `WEIR_PARTITIONS must be a whole number from 1 to ${MAX_PARTITIONS}, not ${JSON.stringify(partitions)}.`,
    );
  }
  return {
    namespace,
    partitions: partitions ? Number(partitions) : undefined,
    kafka: read('WEIR_KAFKA')
      ?.split(/[\s,]+/)
      .filter(Boolean),
    redis: read('WEIR_REDIS'),
    clickhouse: read('WEIR_CLICKHOUSE'),
    registry: read('WEIR_SCHEMA_REGISTRY'),
  };
}
