import { ValueModel } from './model.ts';

/** The names under which a partition stores what its ranker has learnt. */
export const NOTES = { model: 'value/model-2', modelWithoutScore: 'value/model-1', traps: 'value/barren-1' };

function modelOf(saved: string): ValueModel {
  const model = new ValueModel();
  model.restore(saved);
  return model;
}

/** How the notes of two partitions become one, when a restore joins them. */
export const NOTE_MERGERS = new Map<string, (a: string, b: string) => string>([
  [NOTES.model, (a, b) => modelOf(a).join(modelOf(b)).save()],
  [NOTES.traps, (a, b) => JSON.stringify([...new Map([...JSON.parse(a), ...JSON.parse(b)])])],
]);
