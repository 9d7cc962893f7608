import type { Socket } from 'node:net';
import type { ISocketFactoryArgs } from 'kafkajs';
import { busClosed } from '../bus-rules.ts';
import { deferred } from './deferred.ts';
import { Broker, ConnectionError, ConnectionPool, openSocket, quietLogger, type RequestQueue } from './kafkajs.ts';
import type { KafkaSecurity } from './security.ts';

export interface Address {
  host: string;
  port: number;
}

export const textOf = ({ host, port }: Address): string => `${host.includes(':') ? `[${host}]` : host}:${port}`;

const CONNECT_TIMEOUT_MS = 5000;
const REQUEST_TIMEOUT_MS = 30_000;

/** Left alone, kafkajs polls an empty queue every millisecond, at 5% of a core. */
function stopIdlePolling(queue: RequestQueue): void {
  const schedule = queue.scheduleCheckPendingRequests.bind(queue);
  queue.scheduleCheckPendingRequests = () => {
    if (queue.pending.length > 0) schedule();
  };
}

/** One socket to one broker. It is never mended: after any fault of the connection, the channel makes another. */
class Link {
  failure?: Error;
  #socket?: Socket;
  readonly #broker: Promise<Broker>;
  readonly #waiting = new Set<(error: Error) => void>();

  constructor({ host, port }: Address, { tls, sasl }: KafkaSecurity) {
    const connectionPool = new ConnectionPool({
      host,
      port,
      ssl: tls,
      sasl,
      clientId: 'weir',
      logger: quietLogger,
      connectionTimeout: CONNECT_TIMEOUT_MS,
      // kafkajs would look for late requests ten times a second on each socket. `call` sets a timer instead.
      enforceRequestTimeout: false,
      socketFactory: (options: ISocketFactoryArgs) => this.#openSocket(options),
    });
    // kafkajs keeps a second socket for fetches. Here they have a channel of their own.
    connectionPool.pool[1] = connectionPool.pool[0];
    stopIdlePolling(connectionPool.pool[0].requestQueue);
    const broker = new Broker({ connectionPool, logger: quietLogger, allowAutoTopicCreation: false });
    this.#broker = this.#within(CONNECT_TIMEOUT_MS, broker.connect()).then(
      () => broker,
      (error) => {
        this.end(error);
        throw error;
      },
    );
  }

  async call<Result>(request: (broker: Broker) => Promise<Result>, timeoutMs: number): Promise<Result> {
    const broker = await this.#broker;
    if (this.failure) throw this.failure;
    return this.#within(timeoutMs, request(broker));
  }

  end(failure: Error): void {
    this.failure ??= failure;
    for (const reject of this.#waiting) reject(this.failure);
    this.#socket?.destroy(this.failure);
  }

  #openSocket(options: ISocketFactoryArgs): Socket {
    if (this.failure) throw this.failure;
    this.#socket = openSocket(options)
      .setNoDelay()
      .on('error', (error: NodeJS.ErrnoException) => this.end(new ConnectionError(error.message || `${error.code}`)))
      .on('end', () => this.end(new ConnectionError('the broker closed the connection')));
    return this.#socket;
  }

  #within<Result>(timeoutMs: number, work: Promise<Result>): Promise<Result> {
    const { promise, resolve, reject } = deferred<Result>();
    const timer = setTimeout(() => this.end(new ConnectionError(`no answer in ${timeoutMs / 1000} s`)), timeoutMs);
    this.#waiting.add(reject);
    work.then(resolve, reject);
    return promise.finally(() => {
      clearTimeout(timer);
      this.#waiting.delete(reject);
    });
  }
}

/**
 * Connections, made when needed, one to each broker. A broker answers the requests of a connection one at a time,
 * so whatever may wait for long, like a fetch or a join, has a channel to itself.
 */
export class Channel {
  readonly #security: KafkaSecurity;
  readonly #links = new Map<string, Link>();
  #isClosed = false;

  constructor(security: KafkaSecurity) {
    this.#security = security;
  }

  async call<Result>(
    address: Address,
    request: (broker: Broker) => Promise<Result>,
    timeoutMs = REQUEST_TIMEOUT_MS,
  ): Promise<Result> {
    if (this.#isClosed) throw busClosed();
    let link = this.#links.get(textOf(address));
    if (!link || link.failure) {
      link = new Link(address, this.#security);
      this.#links.set(textOf(address), link);
    }
    return link.call(request, timeoutMs);
  }

  /** Fails the calls in flight, and all later ones. */
  close(): void {
    this.#isClosed = true;
    for (const link of this.#links.values()) link.end(busClosed());
  }
}
