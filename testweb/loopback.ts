import { once } from 'node:events';
import type { AddressInfo, Server, Socket } from 'node:net';

export interface Listening {
  address: string;
  port: number;
  /** Also cuts open connections. Calling it again does nothing. */
  close(): Promise<void>;
}

let addressesGiven = 0;

/** Listens on a loopback address of its own, so that a crawler sees a host of its own. */
export async function listenOnLoopback(server: Server, wanted = nextAddress()): Promise<Listening> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)));
  });
  try {
    await once(server.listen(0, wanted), 'listening');
  } catch (error) {
    // macOS binds only 127.0.0.1, so there the servers differ by port alone.
    if (!(error instanceof Error && 'code' in error && error.code === 'EADDRNOTAVAIL')) throw error;
    await once(server.listen(0, '127.0.0.1'), 'listening');
  }
  const { address, port } = server.address() as AddressInfo;
  const close = () =>
    new Promise<void>((resolve) => {
      server.close(() => resolve());
      for (const socket of sockets) socket.destroy();
    });
  return { address, port, close };
}

function nextAddress(): string {
  const index = addressesGiven++;
  return `127.${20 + (Math.floor(index / 62_500) % 200)}.${Math.floor(index / 250) % 250}.${1 + (index % 250)}`;
}
