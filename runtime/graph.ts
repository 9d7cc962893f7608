import type { WorkerSettings } from '../schemas/settings/worker.ts';
import type { Topic } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import { UsageError } from '../support/errors.ts';
import type { Stage } from './stage.ts';

/** A stage, and one topic that it reads. */
export interface Edge {
  stage: string;
  topic: string;
}

const feeds = (writer: Stage, reader: Stage): boolean => writer.writes.some((topic) => reader.reads.includes(topic));

/**
 * Puts each stage after those that feed it. The graph has loops, so the next is chosen among the stages that data has
 * reached: the one with the fewest topics that others still write, and of equals the first that was given.
 */
function inFlowOrder(stages: readonly Stage[]): Stage[] {
  const order: Stage[] = [];
  for (let left = [...stages]; left.length > 0; left = left.filter((stage) => !order.includes(stage))) {
    const waitsFor = (stage: Stage) =>
      stage.reads.filter((topic) => left.some((other) => other !== stage && other.writes.includes(topic))).length;
    const reached = left.filter((stage) => waitsFor(stage) === 0 || order.some((earlier) => feeds(earlier, stage)));
    order.push((reached.length > 0 ? reached : left).reduce((a, b) => (waitsFor(b) < waitsFor(a) ? b : a)));
  }
  return order;
}

const edgesOf = ({ name, reads }: Stage): Edge[] => reads.map((topic) => ({ stage: name, topic: topic.name }));

/** All that follows from what the stages declare that they read and write. */
export class Graph {
  /** In the order that data flows, which is the order to stop them in. */
  readonly stages: readonly Stage[];
  readonly edges: Edge[];
  /** A record that waits on one of these can still bring a URL or a document, so the crawl has not ended. */
  readonly workEdges: Edge[];
  /** A record that waits on one of these is a result of that work, on its way to the warehouse. */
  readonly resultEdges: Edge[];

  constructor(stages: readonly Stage[]) {
    this.stages = inFlowOrder(stages);
    this.edges = this.stages.flatMap(edgesOf);
    // From the last stage to the first, so that a loop back from the sink does not make its endless input count.
    const working: Stage[] = [];
    for (const stage of this.stages.toReversed()) {
      const givesWork = stage.writes.includes(topics.links) || stage.writes.includes(topics.corpus);
      if (givesWork || working.some((later) => feeds(stage, later))) working.unshift(stage);
    }
    this.workEdges = working.flatMap(edgesOf);
    const results = new Set([topics.deadLetters, ...working.flatMap(({ writes }) => writes)].map(({ name }) => name));
    const storing = this.stages.filter(({ reads }) => reads.includes(topics.corpus));
    this.resultEdges = storing.flatMap(edgesOf).filter(({ topic }) => results.has(topic));
  }

  readersOf(topic: Pick<Topic<unknown>, 'name'>): string[] {
    return this.edges.filter((edge) => edge.topic === topic.name).map(({ stage }) => stage);
  }

  /** The stages that are named, or all of them if none is. */
  named(names: string[]): Stage[] {
    const known = this.stages.map(({ name }) => name);
    const unknown = names.find((name) => !known.includes(name));
    if (unknown !== undefined) throw new UsageError(`unknown stage "${unknown}": expected ${known.join(', ')}`);
    return this.stages.filter(({ name }) => names.length === 0 || names.includes(name));
  }

  /** As `named`, less those that have nothing to do under a worker's settings. */
  toRun(names: string[], settings: WorkerSettings): Stage[] {
    return this.named(names).filter((stage) => stage.runsWith?.(settings, names.includes(stage.name)) ?? true);
  }

  /** The stages that a record on `topic` passes through on its way to the warehouse, with no new work taken. */
  downstreamOf(topic: Topic<unknown>): Stage[] {
    const found: Stage[] = [];
    for (const stage of this.stages) {
      const isFed = stage.reads.includes(topic) || found.some((earlier) => feeds(earlier, stage));
      if (isFed && !stage.takesNewWork) found.push(stage);
    }
    return found;
  }
}
