import { once } from 'node:events';
import { chmod, mkdir, mkdtemp, rm, symlink } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';

const RUN_FOLDER = 'run';
const SOCKET_NAME = 'weir.sock';
/** The least among the systems. A longer path is silently cut short. */
const MAX_SOCKET_PATH_BYTES = 103;

async function withShortPath<Result>(folder: string, use: (path: string) => Promise<Result>): Promise<Result> {
  const path = join(folder, RUN_FOLDER, SOCKET_NAME);
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return use(path);
  // Not TMPDIR, which can be long too.
  const detour = await mkdtemp('/tmp/weir-');
  try {
    await symlink(join(folder, RUN_FOLDER), join(detour, RUN_FOLDER));
    return await use(join(detour, RUN_FOLDER, SOCKET_NAME));
  } finally {
    await rm(detour, { recursive: true });
  }
}

/** Only the folder's holder may call this, so a socket that is already there is stale. Returns a way to stop. */
export async function listenIn(folder: string, onConnection: (socket: Socket) => void): Promise<() => Promise<void>> {
  const run = join(folder, RUN_FOLDER);
  const unlink = () => rm(join(run, SOCKET_NAME), { force: true });
  await mkdir(run, { recursive: true, mode: 0o700 });
  await chmod(run, 0o700);
  await unlink();

  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket.once('close', () => sockets.delete(socket)));
    onConnection(socket);
  });
  await withShortPath(folder, (path) => once(server.listen(path), 'listening'));
  // A connection that cannot be accepted is the other command's to report.
  server.on('error', () => {}).unref();
  await chmod(join(run, SOCKET_NAME), 0o600);
  return async () => {
    server.close();
    for (const socket of sockets) socket.destroy();
    await unlink();
  };
}

/** Undefined when nobody listens. */
export function connectIn(folder: string): Promise<Socket | undefined> {
  const open = (path: string) =>
    new Promise<Socket | undefined>((resolve) => {
      const socket = connect(path, () => resolve(socket)).on('error', () => resolve(undefined));
    });
  return withShortPath(folder, open);
}
