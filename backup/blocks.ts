/** What the blocks of a backup hold. docs/backups.md describes the format, and changing a shape here makes a new one. */
import type { ClaimRow } from '../backends/claims.ts';
import {
  array,
  boolean,
  bytes,
  double,
  int,
  long,
  map,
  nullable,
  oneOf,
  record,
  string,
  timestamp,
  type ValueOf,
} from '../schemas/avro.ts';

export const FORMAT = 1;

const header = record('Header', {
  /** The version of Weir that wrote it. */
  weir: string,
  created_at: timestamp,
  partitions: int,
  /** The tables' latest migration. */
  migration: int,
  /** The version of each topic's schema. */
  topics: map(int),
  predates_records: boolean,
});

const frontier = record('Frontier', {
  partition: int,
  counts: map(double),
  notes: map(string),
  /** Eight bytes for each fingerprint. */
  seen: bytes,
  // An order can pass 2^52, where avsc's longs end.
  entries: array(record('Entry', { group: string, origin: string, order: double, payload: bytes })),
});

const rows = record('Rows', { table: string, count: int, json_lines: bytes });

const claims = record('Claims', {
  rows: array(record('ClaimRow', { kind: oneOf<ClaimRow['kind']>(), space: string, key: string, value: bytes })),
});

const messages = record('Messages', {
  messages: array(record('Message', { topic: string, key: nullable(string), value: nullable(bytes) })),
});

const end = record('End', { queued: long, seen: long, rows: long, claims: long, records: long });

/** A block's kind is stored as its place in this list. */
export const SHAPES = { header, frontier, rows, claims, messages, end };

export type Kind = keyof typeof SHAPES;

export type Content<Of extends Kind> = ValueOf<(typeof SHAPES)[Of]>;

export type Block = { [Of in Kind]: { kind: Of } & Content<Of> }[Kind];

export const FINGERPRINT_BYTES = 8;
