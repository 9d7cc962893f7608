export interface Claim {
  /** Fingerprints collide only within a space, such as one job's corpus. */
  space: string;
  /** A document id: 32 hexadecimal digits. */
  owner: string;
  /** Signed 64-bit hashes. */
  fingerprints: bigint[];
}

export interface Conflict {
  owner: string;
  /** Which of the claim's fingerprints is the first that another owner holds. */
  index: number;
}

/** Remembers which document first had each fingerprint. */
export interface Claims {
  /**
   * Decides each claim in turn, atomically. One that meets another owner takes nothing. One that meets nobody, or only
   * its own owner, takes all its fingerprints and gives null, so replay is harmless. It waits out an outage.
   */
  claim(claims: Claim[]): Promise<(Conflict | null)[]>;
  /** Frees those of the fingerprints that the claim's owner holds. */
  release(claims: Claim[]): Promise<void>;
  close(): Promise<void>;
}
