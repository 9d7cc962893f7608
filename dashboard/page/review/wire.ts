/** A POST to `api/review` must have this header, with any value. */
export const DECISION_HEADER = 'weir-review';

export type Action = 'accept' | 'reject' | 'undo';

export interface Decided {
  job: string;
  id: string;
  url: string;
  decision: 'accepted' | 'rejected';
  /** What has become of the page. One that was accepted may still turn out to be a duplicate. */
  verdict: string;
}

export interface Decisions {
  /** Whether the server takes decisions. */
  isOn: boolean;
  held: number;
  accepted: number;
  rejected: number;
  /** Newest first. */
  recent: Decided[];
}
