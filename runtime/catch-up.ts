import type { Bus } from '../backends/bus.ts';
import { until } from '../support/wait.ts';
import type { Edge } from './graph.ts';

/**
 * Waits until a stage has dealt with what is on a topic now, since other workers may go on adding to it.
 * `shouldGiveUp` is asked at each poll.
 */
export async function catchUp(
  bus: Pick<Bus, 'position'>,
  { stage, topic }: Edge,
  pollMs: number,
  shouldGiveUp = () => false,
): Promise<void> {
  const { end } = await bus.position(stage, topic);
  await until(async () => shouldGiveUp() || (await bus.position(stage, topic)).committed >= end, pollMs);
}
