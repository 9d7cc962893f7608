/** What the server, or a report's file, gives the drawing code about a corpus. */

export interface Size {
  documents: number;
  tokens: number;
}

export interface Part extends Size {
  label: string;
}

/** Pages that have something in common, with the ids of one or two of them. Ids are hashes, so the choice is random. */
export interface Group extends Size {
  examples: string[];
}

/** The pages whose score is at least `hundredths / 100`, and under the next hundredth. */
export interface ScoreBin extends Group {
  hundredths: number;
}

export interface Score {
  name: string;
  /** As the job's settings have it. */
  setting: { model?: string; label?: string; min?: number };
  kept: ScoreBin[];
  /** The pages that this score's bound dropped, and whose text is still stored. */
  dropped: ScoreBin[];
}

/** A verdict that keeps out pages which were read. Only those whose text is still stored have their tokens counted. */
export interface Filter extends Group {
  verdict: string;
  meaning: string;
}

/** The pages that were dropped as copies of one document. Its own id is the first of the examples. */
export interface Duplicates extends Group {
  url: string;
}

export interface Contents extends Size {
  /** Empty for all jobs. */
  job: string;
  readAt: number;
  siteCount: number;
  /** Documents with no token count and no scores, as version 0.1.0 stored them. */
  unmeasured: number;
  languages: Part[];
  sites: Part[];
  lengths: Part[];
  published: Part[];
  fetched: Part[];
  scores: Score[];
  filters: Filter[];
  duplicates: Duplicates[];
}

export interface Sample {
  job: string;
  id: string;
  url: string;
  title: string;
  /** Its start. It is empty if the text is no longer stored. */
  text: string;
  /** The length of the whole text. */
  characters: number;
  language: string;
  tokens: number;
  scores: Record<string, number>;
  verdict: string;
  /** Why it is not in the corpus, in a sentence. */
  reason: string;
}

/** All that a report's file holds. */
export interface Report {
  contents: Contents;
  /** The ids of a random sample of the corpus. */
  random: string[];
  /** Those, and the examples of every group. */
  samples: Sample[];
}
