import type { ForgetList } from '../../jobs/forget-list.ts';
import type { Topic, Write } from '../../schemas/topic.ts';
import { topics } from '../../schemas/topics.ts';
import { lateDeletions, screenVerdict } from './forgotten.ts';

export interface StoredTopic<Value = unknown> {
  topic: Topic<Value>;
  table: string;
  rowsOf(value: Value, forgetList: ForgetList): object | object[];
  /** What must be published about the records, as they stood when they were stored. */
  writesOf(forgetList: ForgetList, values: Value[]): Write[];
}

const stored = <Value extends object>(
  topic: Topic<Value>,
  table: string,
  rowsOf: StoredTopic<Value>['rowsOf'] = (value) => value,
  writesOf: StoredTopic<Value>['writesOf'] = () => [],
): StoredTopic => ({ topic, table, rowsOf, writesOf });

const unlessForgotten = <Row extends { url: string }>(row: Row, forgetList: ForgetList) =>
  forgetList.covering(row.url) ? [] : row;

/** Each topic that the sink reads, the table that it goes to, and the rows that a record gives. */
export const STORED_TOPICS: StoredTopic[] = [
  stored(topics.corpus, 'corpus_rows', unlessForgotten, lateDeletions),
  stored(topics.items, 'items_rows', unlessForgotten),
  stored(topics.withdrawals, 'corpus_rows', ({ id, job, withdrawn_at }) => {
    return { id, job, fetched_at: withdrawn_at, withdrawn: true };
  }),
  stored(topics.milestones, 'milestones_rows'),
  stored(topics.fetches, 'fetches_rows', ({ pacing: _, ...fetch }) => fetch),
  stored(topics.verdicts, 'verdicts_rows', (verdict, forgetList) => screenVerdict(forgetList, verdict)),
  stored(topics.renders, 'renders_rows'),
  stored(topics.results, 'results_rows'),
  stored(topics.ipHistory, 'ip_scores_rows'),
  stored(topics.hostWindows, 'host_windows_rows'),
  stored(topics.rateDecisions, 'rates_rows', ({ memory: _, ...decision }) => decision),
  stored(topics.origins, 'origins_rows', ({ origins }) => origins),
  stored(topics.pageLinks, 'page_links_rows', unlessForgotten),
  stored(topics.robotsFiles, 'robots_files_rows'),
  stored(topics.deadLetters, 'dead_letters_rows', (letter) => ({
    ...letter,
    link: letter.link ? JSON.stringify(letter.link) : '',
  })),
];
