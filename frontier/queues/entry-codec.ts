import avro from 'avsc';
import { type QueuedUrl, queuedUrl, queuedUrlOfFormat1 } from '../../schemas/records/queued-url.ts';
import { WeirError } from '../../support/errors.ts';

const VERSION = 2;
const type = avro.Type.forSchema(queuedUrl.schema as avro.Schema);
let fromVersion1: ReturnType<typeof type.createResolver> | undefined;

/** A version byte, then Avro. */
export const encodeQueued = (queued: QueuedUrl): Buffer => Buffer.concat([Buffer.of(VERSION), type.toBuffer(queued)]);

export function decodeQueued(payload: Buffer): QueuedUrl {
  if (payload[0] === 1) {
    fromVersion1 ??= type.createResolver(avro.Type.forSchema(queuedUrlOfFormat1.schema as avro.Schema));
    return type.fromBuffer(payload.subarray(1), fromVersion1);
  }
  if (payload[0] !== VERSION)
    throw new WeirError('the frontier holds URLs from a newer version of Weir: upgrade this worker');
  return type.fromBuffer(payload.subarray(1));
}
