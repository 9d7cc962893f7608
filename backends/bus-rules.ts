import { WeirError } from '../support/errors.ts';
import { MAX_MESSAGE_BYTES, type OutgoingMessage, type TopicSpec } from './bus.ts';

export const busClosed = (): WeirError => new WeirError('The bus is closed.');

export const noSuchTopic = (topic: string, kind = 'topic'): WeirError =>
  new WeirError(`The bus has no ${kind} named ${topic}.`);

/** Refuses a publish whole, before any of it is sent. */
export function checkPublishable(messages: OutgoingMessage[], topics: readonly TopicSpec[]): void {
  for (const { topic, key, value } of messages) {
    const spec = topics.find(({ name }) => name === topic);
    if (!spec) throw noSuchTopic(topic);
    if (spec.kind === 'table' && key === null) throw new WeirError(`A message for the table ${topic} has no key.`);
    if (value && value.length > MAX_MESSAGE_BYTES) {
      throw new WeirError(`A message of ${value.length} bytes for ${topic} is over the limit of ${MAX_MESSAGE_BYTES}.`);
    }
  }
}

export function checkKind(topic: string, kind: TopicSpec['kind'], topics: readonly TopicSpec[]): void {
  if (!topics.some((spec) => spec.name === topic && spec.kind === kind)) throw noSuchTopic(topic, kind);
}
