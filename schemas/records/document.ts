import { boolean, bytes, double, int, map, nullable, record, string, type ValueOf, withDefault } from '../avro.ts';
import { link, linkOfFormat1 } from './link.ts';

/** Times are ISO 8601 text, so that a document reads the same as JSON and as Avro. */
const documentFields = {
  id: string,
  job: string,
  url: string,
  host: string,
  title: string,
  text: string,
  language: string,
  language_score: double,
  word_count: int,
  author: nullable(string),
  published_at: nullable(string),
  canonical_url: nullable(string),
  license: nullable(string),
  format: string,
  seed: string,
  depth: int,
  fetched_at: string,
  content_hash: string,
  metadata: map(string),
};

export const document = record('Document', {
  ...documentFields,
  /** By name, from 0 to 1. `quality` is built in. */
  scores: withDefault(map(double), {}),
  token_count: withDefault(int, 0),
});

export const documentOfFormat1 = record('Document', documentFields);

export type Document = ValueOf<typeof document>;

const draftFields = {
  fetch_id: string,
  link,
  document,
  /** Signed 64-bit hashes, big-endian. The first stands for the exact text. None means keep it regardless. */
  fingerprints: bytes,
  /** The hashes of its paragraphs, by which pages of one site that repeat each other are found. */
  passages: withDefault(bytes, Buffer.alloc(0)),
  /** A person accepted it in review. */
  is_accepted: withDefault(boolean, false),
};

/** A document that has yet to be checked for duplicates. */
export const draft = record('Draft', {
  ...draftFields,
  /** It is a document whose rejection was undone, so the user's steps have had it already. */
  is_restored: withDefault(boolean, false),
});

export const draftOfFormat2 = record('Draft', { ...draftFields, link: linkOfFormat1 });

export const draftOfFormat1 = record('Draft', {
  fetch_id: string,
  link: linkOfFormat1,
  document: documentOfFormat1,
  fingerprints: bytes,
});

export type Draft = ValueOf<typeof draft>;
