import type { Socket } from 'node:net';
import type { ISocketFactoryArgs } from 'kafkajs';
import { busClosed } from '../bus-rules.ts';
import { Broker, ConnectionError, ConnectionPool, openSocket, quietLogger, type RequestQueue } from './kafkajs.ts';
import type { KafkaSecurity } from './security.ts';
import { negotiateVersions } from './versions.ts';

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

/** One socket to one broker. After any fault it stays closed, and the channel opens another. */
class Connection {
  #socket?: Socket;
  readonly #broker: Promise<Broker>;
  /** How to fail each call that is in flight. */
  readonly #calls = new Set<(error: Error) => void>();
  #failure?: Error;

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
    this.#broker = this.#within(CONNECT_TIMEOUT_MS, broker.connect())
      .then(() => {
        negotiateVersions(broker.versions);
        return broker;
      })
      .catch((error) => {
        this.end(error);
        throw error;
      });
  }

  get failure(): Error | undefined {
    return this.#failure;
  }

  async call<Result>(request: (broker: Broker) => Promise<Result>, timeoutMs: number): Promise<Result> {
    const broker = await this.#broker;
    if (this.failure) throw this.failure;
    return this.#within(timeoutMs, request(broker));
  }

  end(failure: Error): void {
    this.#failure ??= failure;
    for (const fail of this.#calls) fail(this.#failure);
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

  /** Fails with the connection, which it ends if the answer is late. */
  #within<Result>(milliseconds: number, work: Promise<Result>): Promise<Result> {
    const timer = setTimeout(
      () => this.end(new ConnectionError(`no answer in ${milliseconds / 1000} s`)),
      milliseconds,
    );
    return new Promise((resolve, reject) => {
      const fail = (error: Error) => {
        clearTimeout(timer);
        reject(error);
      };
      this.#calls.add(fail);
      work.then(resolve, reject).finally(() => {
        clearTimeout(timer);
        this.#calls.delete(fail);
      });
    });
  }
}

/**
 * Connections, made when needed, one to each broker. A broker answers the requests of a connection one at a time,
 * so whatever may wait for long, like a fetch or a join, has a channel to itself.
 */
export class Channel {
  readonly #security: KafkaSecurity;
  readonly #connections = new Map<string, Connection>();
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
    let connection = this.#connections.get(textOf(address));
    if (!connection || connection.failure) {
      connection = new Connection(address, this.#security);
      this.#connections.set(textOf(address), connection);
    }
    return connection.call(request, timeoutMs);
  }

  /** Fails the calls in flight, and all later ones. */
  close(): void {
    this.#isClosed = true;
    for (const connection of this.#connections.values()) connection.end(busClosed());
  }
}
