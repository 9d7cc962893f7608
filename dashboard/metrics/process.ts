import { Counter, Gauge, Histogram, type Registry } from 'prom-client';
import { hasFailed } from '../../monitor/success.ts';
import type { Document } from '../../schemas/records/document.ts';
import type { OutcomeKind } from '../../schemas/records/fetch.ts';
import { isWriteTo, type Write } from '../../schemas/topic.ts';
import { topics } from '../../schemas/topics.ts';
import { classOf } from '../../schemas/verdicts.ts';
import { VERSION } from '../../support/version.ts';

const OUTCOMES: OutcomeKind[] = ['ok', 'redirect', 'rejected', 'refused', 'error', 'skipped'];

/** Registers what one process counts, and gives the function that counts a record. `job` is Prometheus's own label. */
export function processMetrics(registry: Registry): (record: Write) => void {
  const registers = [registry];
  const counter = (name: string, help: string, ...labels: string[]) =>
    new Counter({ name, help, labelNames: ['crawl_job', ...labels], registers });

  const requests = counter('weir_requests_total', 'Requests, by outcome.', 'outcome');
  const failures = counter('weir_request_failures_total', 'Requests that failed or were refused, by reason.', 'reason');
  const bytes = counter('weir_response_bytes_total', 'Bytes received, as sent.');
  const verdicts = counter('weir_verdicts_total', 'URLs, by what became of them.', 'class', 'verdict');
  const documents = counter('weir_documents_total', 'Documents published to the corpus.');
  const words = counter('weir_document_words_total', 'Words in those documents.');
  const deadLetters = counter('weir_dead_letters_total', 'Dead letters, by the stage that made them.', 'stage');
  const renders = counter('weir_renders_total', 'Pages that seemed to need their scripts.', 'cause', 'outcome');
  const renderTime = counter(
    'weir_render_seconds_total',
    'Time that those pages spent waiting for the browser, and in it.',
  );
  const latency = new Histogram({
    name: 'weir_request_duration_seconds',
    help: 'Time from the start of a request to its last byte.',
    buckets: [0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30],
    registers,
  });

  new Gauge({ name: 'weir_build_info', help: 'Always 1.', labelNames: ['version'], registers }).set(
    { version: VERSION },
    1,
  );
  new Gauge({
    name: 'weir_process_resident_memory_bytes',
    help: 'Resident memory of this process.',
    registers,
    collect() {
      this.set(process.memoryUsage.rss());
    },
  });
  new Counter({
    name: 'weir_process_cpu_seconds_total',
    help: 'CPU time of this process, over all its threads.',
    registers,
    collect() {
      const { user, system } = process.cpuUsage();
      this.reset();
      this.inc((user + system) / 1e6);
    },
  });

  // A rule gives no result, and so no alert, while a series that it reads is missing. A job's counts thus start at 0.
  const jobs = new Set<string>();
  function startAtZero(crawl_job: string): void {
    if (jobs.has(crawl_job)) return;
    jobs.add(crawl_job);
    for (const each of [bytes, documents, words]) each.inc({ crawl_job }, 0);
    for (const outcome of OUTCOMES) requests.inc({ crawl_job, outcome }, 0);
    verdicts.inc({ crawl_job, class: 'kept', verdict: 'kept' }, 0);
  }

  return (record) => {
    if (isWriteTo(topics.fetches, record)) {
      const { job: crawl_job, outcome, reason, latency_ms } = record.value;
      if (reason === 'aborted') return;
      startAtZero(crawl_job);
      requests.inc({ crawl_job, outcome });
      if (hasFailed(record.value)) failures.inc({ crawl_job, reason });
      bytes.inc({ crawl_job }, record.value.bytes);
      latency.observe(latency_ms / 1000);
    } else if (isWriteTo(topics.verdicts, record)) {
      const { job: crawl_job, verdict } = record.value;
      startAtZero(crawl_job);
      verdicts.inc({ crawl_job, class: classOf(verdict), verdict });
    } else if (isWriteTo<Document>(topics.corpus, record)) {
      documents.inc({ crawl_job: record.value.job });
      words.inc({ crawl_job: record.value.job }, record.value.word_count);
    } else if (isWriteTo(topics.renders, record)) {
      const { job: crawl_job, cause, outcome, duration_ms } = record.value;
      renders.inc({ crawl_job, cause, outcome });
      renderTime.inc({ crawl_job }, duration_ms / 1000);
    } else if (isWriteTo(topics.deadLetters, record)) {
      deadLetters.inc({ crawl_job: record.value.job, stage: record.value.stage });
    }
  };
}
