export interface Owner {
  /** Fingerprints collide only within a space, such as one job's corpus. */
  space: string;
  /** A document id: 32 hexadecimal digits. */
  owner: string;
}

export interface Claim extends Owner {
  /** Signed 64-bit hashes. */
  fingerprints: bigint[];
  /** Those of the owner's last version. They are freed first, whatever comes of the claim. */
  earlier?: bigint[];
  /** If the claim is granted, the owner becomes a holder of each, with the note. Many may hold one passage. */
  passages?: { key: bigint; note: Buffer }[];
  /** The passages of the owner's last version. It leaves them first, whatever comes of the claim. */
  earlierPassages?: bigint[];
  /** What to store as the owner's record, by whether the claim is granted. */
  record?: { granted: Buffer; refused: Buffer };
  /** If the claim is refused, this is filed among the copies of the owner that it met. */
  copy?: Buffer;
}

export interface Conflict {
  owner: string;
  /** Which of the claim's fingerprints is the first that another owner holds. */
  index: number;
}

export interface Copy {
  /** The document whose claim was refused. */
  id: string;
  value: Buffer;
}

export interface Holder {
  id: string;
  /** `NOTE_BYTES` long. Its first byte is the holder's role. */
  note: Buffer;
}

/** In the order in which they are dumped. */
export const ROW_KINDS = ['record', 'copy', 'fingerprint', 'passage'] as const;

/** One stored value, in a form that every store can take. */
export interface ClaimRow {
  kind: (typeof ROW_KINDS)[number];
  space: string;
  /** A record's owner; a copy's owner and then its own id; a fingerprint or a passage's key, as a signed decimal. */
  key: string;
  /** A record or a copy as it was given; a fingerprint's owner; a passage's packed holders. Empty if it is deleted. */
  value: Buffer;
}

export const NOTE_BYTES = 5;
/** A passage keeps its first holders, this many in each role. */
export const MAX_HOLDERS = 10;

/** The most copies that are given for one owner. */
export const MAX_COPIES = 100;

/** Remembers which document holds each fingerprint, a record for each document, and who waits for its text. */
export interface Claims {
  /**
   * Decides each claim in turn, atomically. One that meets another owner takes nothing. One that meets nobody, or only
   * its own owner, takes all its fingerprints and gives null, so replay is harmless. It waits out an outage.
   */
  claim(claims: Claim[]): Promise<(Conflict | null)[]>;
  /** Frees those of the fingerprints that the claim's owner holds. */
  release(claims: Claim[]): Promise<void>;
  /** Who holds each of these fingerprints. It claims none. */
  ownersOf(space: string, fingerprints: bigint[]): Promise<(string | null)[]>;
  records(owners: Owner[]): Promise<(Buffer | null)[]>;
  /** The holders of each of these passages. */
  holders(space: string, keys: bigint[]): Promise<Holder[][]>;
  copiesOf(owner: Owner): Promise<Copy[]>;
  /** Leaves a copy that has been filed again since, with another value. */
  removeCopies(owner: Owner, copies: Copy[]): Promise<void>;
  /** Whether the store was begun in format 1, whose documents have no records. */
  predatesRecords(): Promise<boolean>;
  /** For a store that takes over the rows of one that was. */
  markPredatesRecords(): Promise<void>;
  /** All that is stored, in batches. A row may come again, and then the later one counts. */
  dump(): AsyncIterable<ClaimRow[]>;
  load(rows: ClaimRow[]): Promise<void>;
  close(): Promise<void>;
}
