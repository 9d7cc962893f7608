export { type BackupOptions, type BackupSummary, backup, type RestoreOptions, restore } from './api/backup.ts';
export { type CrawlOptions, crawl } from './api/crawl.ts';
export { type DashboardOptions, dashboard } from './api/dashboard.ts';
export { type Check, doctor } from './api/doctor.ts';
export { explain } from './api/explain.ts';
export { type ExportOptions, exportCorpus } from './api/export.ts';
export { type Extracted, type ExtractOptions, extract } from './api/extract.ts';
export { type ForgetOptions, type Forgotten, forget, forgotten, unforget } from './api/forget.ts';
export { type Initialized, type InitPlan, init, initPlan } from './api/init.ts';
export {
  type ApplyOptions,
  applyJobs,
  type JobChange,
  type JobVersion,
  jobHistory,
  resetJob,
  showJob,
  undoJob,
} from './api/job-settings.ts';
export { type JobStatus, listJobs, pauseJob, removeJob, resumeJob, runJob } from './api/jobs.ts';
export { type LiveOptions, liveSettings, setLive } from './api/live-settings.ts';
export { type AddressStatus, pool } from './api/pool.ts';
export { type QueryOptions, query } from './api/query.ts';
export { type RebuiltJob, rebuild } from './api/rebuild.ts';
export { type Recurated, type RecurateOptions, recurate } from './api/recurate.ts';
export { type Reported, type ReportOptions, report } from './api/report.ts';
export { type Reprocessed, type ReprocessOptions, reprocess } from './api/reprocess.ts';
export { type Retried, type RetryOptions, retry } from './api/retry.ts';
export { type HeldPage, heldPages, type ReviewOptions, review } from './api/review.ts';
export { type RunOptions, run } from './api/run.ts';
export { type SeedCounts, type SeedOptions, type SeedSource, seed } from './api/seed.ts';
export type { Options } from './api/session.ts';
export { type StoredText, show } from './api/show.ts';
export { type HostStatus, type Status, type StatusOptions, status } from './api/status.ts';
export type { Summary } from './api/summary.ts';
export { type TrainOptions, train } from './api/train.ts';
export type { Exported } from './corpus/export/manifest.ts';
export type { LabelledText } from './corpus/scores/training/example-file.ts';
export type { TrainingReport } from './corpus/scores/training/trainer.ts';
export type { SettingChange } from './jobs/settings-history.ts';
export type { SettingsInForce } from './jobs/settings-in-force.ts';
export type { TrialReport } from './jobs/trials.ts';
export type { HostStory } from './monitor/explain/host-story.ts';
export type { UrlStory } from './monitor/explain/url-story.ts';
export type { Account } from './runtime/account.ts';
export type { JobProgress, Progress } from './runtime/progress.ts';
export type { Document } from './schemas/records/document.ts';
export type { LiveSetting } from './schemas/records/steering.ts';
export type { Item, Step } from './schemas/settings/steps.ts';
export { UsageError, WeirError } from './support/errors.ts';
export type { Log } from './support/log.ts';
