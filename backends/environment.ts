import { UsageError } from '../support/errors.ts';

export type Env = Record<string, string | undefined>;

/** What the WEIR_* variables choose. A back end with no server is embedded. */
export interface BackendChoice {
  namespace: string;
  partitions: number | undefined;
  /** The most ready URLs that Redis should hold, when ClickHouse can take the rest. */
  hotUrls: number;
  /** The same for claims: documents' records, fingerprints, passages and copies. */
  hotClaims: number;
  kafka: string[] | undefined;
  redis: string | undefined;
  clickhouse: string | undefined;
  registry: string | undefined;
}

/** Fits a topic's prefix, a key's prefix and a database's name alike. */
const NAMESPACE = /^[a-z][\w-]{0,62}$/i;
const CLICKHOUSE_OWN_DATABASE = /^(system|information_schema)$/i;
const MAX_PARTITIONS = 4096;
const DEFAULT_HOT = 5_000_000;
const MAX_HOT = 10_000_000_000;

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

  function readCount(name: string, most: number): number | undefined {
    const text = read(name);
    if (text === undefined) return undefined;
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
    throw new UsageError(`${name} must be a whole number from 1 to ${most}, not ${JSON.stringify(text)}.`);
  }

  return {
    namespace,
    partitions: readCount('WEIR_PARTITIONS', MAX_PARTITIONS),
    hotUrls: readCount('WEIR_HOT_URLS', MAX_HOT) ?? DEFAULT_HOT,
    hotClaims: readCount('WEIR_HOT_CLAIMS', MAX_HOT) ?? DEFAULT_HOT,
    kafka: read('WEIR_KAFKA')
      ?.split(/[\s,]+/)
      .filter(Boolean),
    redis: read('WEIR_REDIS'),
    clickhouse: read('WEIR_CLICKHOUSE'),
    registry: read('WEIR_SCHEMA_REGISTRY'),
  };
}
