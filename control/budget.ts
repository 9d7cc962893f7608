/**
 * A worker's memory and open files, shared out among the things that grow with what the web sends. Each of those waits
 * when its share is used up. The shares leave room for the code, the models and garbage that is not collected yet.
 */
import { readFileSync } from 'node:fs';
import { totalmem } from 'node:os';

const MIB = 2 ** 20;
/** What a host with queued URLs is allowed for, with its robots.txt. Hosts have a sixteenth of the memory. */
const HOST_BYTES = 6 * 1024;
/** For the back ends, the threads, DNS and the modules that are loaded late. */
const OTHER_FILES = 320;
const MIN_SOCKETS = 12;

export const MAX_INPUT_BYTES = 16 * MIB;
/** From this share of its limit on, a worker is short of memory, and gives up some speed for room. */
export const SHORT_MEMORY_SHARE = 0.5;

export interface MemoryBudget {
  /** Bodies as they arrive. */
  bodyBytes: number;
  /** Bodies whose content coding is being removed. */
  unpackingBytes: number;
  /** Bodies that wait to be published. */
  unsettledBytes: number;
  /** Pages in the parser threads, and what they gave until it is published. */
  parsingBytes: number;
  /** What each stage has read and not finished with, and the end of each topic that the embedded bus keeps at hand. */
  inputBytes: number;
  /** Hosts with queued URLs, and the first entries of their queues. */
  hosts: number;
  queueEntries: number;
  /** The robots.txt and pace of hosts that have no work just now. */
  idleHostBytes: number;
  /** The most parser threads, unless the user asks for more. */
  threads: number;
  /** All parser threads' heaps together. */
  threadHeapBytes: number;
  /** What the embedded warehouse sorts or groups in memory. Past it, a query uses the disk. */
  queryBytes: number;
  /** LevelDB's write buffer, of which it may hold two. */
  writeBufferBytes: number;
  /** The embedded frontier's files that are mapped into memory. The system takes these back when it needs the room. */
  mappedBytes: number;
}

export const memoryLimitOf = ({ memoryLimit }: { memoryLimit?: number } = {}): number =>
  memoryLimit ?? Math.min(process.constrainedMemory() || Infinity, totalmem());

export function memoryBudget(limit: number): MemoryBudget {
  const share = (part: number, most = Infinity) => Math.ceil(Math.min(limit / part, most));
  return {
    bodyBytes: share(4),
    unpackingBytes: share(16),
    unsettledBytes: share(32, 64 * MIB),
    parsingBytes: share(16),
    inputBytes: share(256, MAX_INPUT_BYTES),
    hosts: share(16 * HOST_BYTES),
    queueEntries: share(20_000, 100_000),
    idleHostBytes: share(64, 64 * MIB),
    threads: Math.max(1, Math.round(limit / (1024 * MIB))),
    threadHeapBytes: share(4),
    queryBytes: share(8),
    writeBufferBytes: share(128, 32 * MIB),
    mappedBytes: share(4, 768 * MIB),
  };
}

export const memoryBudgetOf = (control?: { memoryLimit?: number }): MemoryBudget =>
  memoryBudget(memoryLimitOf(control));

/** Only Linux tells. Node has raised the soft limit to the hard one by now. */
export function openFileLimit(): number {
  try {
    return Number(/^Max open files +(\d+)/m.exec(readFileSync('/proc/self/limits', 'utf8'))?.[1] ?? Infinity);
  } catch {
    return Infinity;
  }
}

export function fileBudget(limit = openFileLimit()): { requests: number; idleConnections: number } {
  const sockets = Math.max(MIN_SOCKETS, limit - OTHER_FILES);
  const idleConnections = Math.min(1024, Math.floor(sockets / 4));
  return { requests: sockets - idleConnections, idleConnections };
}
