import type { Backends } from '../backends/open.ts';
import type { RecordBus } from '../backends/record-bus.ts';
import type { Topic } from '../schemas/topic.ts';
import { allTopics, topics } from '../schemas/topics.ts';
import type { Log } from '../support/log.ts';

/** Where a crawl's state is. */
export interface Stores extends Pick<Backends, 'bus' | 'codec' | 'frontier' | 'claims' | 'warehouse'> {
  records: RecordBus;
  log: Log;
}

/** These tell of the workers and the back ends, and would be false anywhere else. */
const LOCAL_TOPICS: Topic<unknown>[] = [topics.frontierPlace, topics.workers, topics.alerts];

export const savedTopics = (kind: Topic<unknown>['kind']): Topic<unknown>[] =>
  allTopics.filter((topic) => topic.kind === kind && !LOCAL_TOPICS.includes(topic));
