import type { Finding } from './finding.ts';

interface Reading {
  stage: string;
  topic: string;
  end: number;
  lag: number;
}

/** Finds the stages that have records waiting and finish none. One that is only behind is not stalled. */
export class StallWatch {
  readonly #stuck = new Map<string, { committed: number; since: number }>();

  check(readings: Reading[], stallTimeMs: number, now: number): Finding[] {
    const byStage = new Map<string, Finding>();
    for (const { stage, topic, end, lag } of readings) {
      const key = `${stage} ${topic}`;
      const stuck = this.#stuck.get(key);
      if (lag === 0) this.#stuck.delete(key);
      else if (stuck?.committed !== end - lag) this.#stuck.set(key, { committed: end - lag, since: now });
      else if (now - stuck.since >= stallTimeMs) {
        const seconds = Math.round((now - stuck.since) / 1000);
        const message = `The ${stage} stage has finished nothing for ${seconds} s, with ${lag} waiting on ${topic}.`;
        byStage.set(stage, { name: 'stage-stalled', subject: stage, message });
      }
    }
    return [...byStage.values()];
  }
}
