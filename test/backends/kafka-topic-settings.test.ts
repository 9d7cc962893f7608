import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { topicSettingsFromEnv } from '../../backends/kafka/topic-settings.ts';
import { newNamespace, openKafka, TOPICS } from './bus-kit.ts';

describe('topicSettingsFromEnv', () => {
  it("leaves the broker's defaults when nothing is set", () => {
    expect(topicSettingsFromEnv({ WEIR_KAFKA_RETENTION: '' }, TOPICS)).toEqual({ retentionMsByTopic: {} });
  });

  it('reads a retention for all logs, with exceptions', () => {
    const env = { WEIR_KAFKA_REPLICATION: '3', WEIR_KAFKA_RETENTION: '2d, pages = 1h,links=forever' };
    expect(topicSettingsFromEnv(env, TOPICS)).toEqual({
      replicationFactor: 3,
      retentionMs: 172_800_000,
      retentionMsByTopic: { pages: 3_600_000, links: Infinity },
    });
  });

  it.each([
    [{ WEIR_KAFKA_REPLICATION: '0' }, 'must be a number of copies'],
    [{ WEIR_KAFKA_RETENTION: '7' }, 'an hour or more'],
    [{ WEIR_KAFKA_RETENTION: 'pages=soon' }, 'not "soon"'],
    [{ WEIR_KAFKA_RETENTION: 'jobs=1d' }, 'names "jobs", which is not one of links, pages'],
  ])('refuses %o', (env, cause) => {
    expect(() => topicSettingsFromEnv(env, TOPICS)).toThrow(cause);
  });

  it('is what the bus goes by', async () => {
    vi.stubEnv('WEIR_KAFKA_REPLICATION', '2');
    onTestFinished(() => void vi.unstubAllEnvs());
    await expect(openKafka(newNamespace())).rejects.toThrow('INVALID_REPLICATION_FACTOR');
  });
});
