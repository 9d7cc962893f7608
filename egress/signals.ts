import type { IpSignal, SignalKind } from '../schemas/records/address.ts';
import { type Write, write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';

export const signal = (kind: SignalKind, address: string, at: number, fields: Partial<IpSignal>): Write =>
  write(topics.ipSignals, { address, kind, at, ok: false, reason: '', latency_ms: 0, load: 0, terms: null, ...fields });
