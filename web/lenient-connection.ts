import { request } from 'node:http';
import type { Socket } from 'node:net';
import { Duplex, Readable } from 'node:stream';
import type { Connection } from './connection.ts';
import { withRepairedHead } from './head-repair.ts';
import { headersOf, MAX_HEAD_BYTES } from './headers.ts';
import { ignoreError } from './sockets.ts';

/**
 * For servers that undici refuses: the head is repaired, and Node's lenient parser reads the body. The socket
 * carries one request, so a misread length cannot leak one response into the next.
 */
export function lenientConnection(socket: Socket): Connection {
  return {
    socket,
    destroy: () => socket.destroy(),
    send(path, headers, sink) {
      const repaired = Readable.from(withRepairedHead(socket), { objectMode: false });
      const stream = new Duplex({
        read: () => repaired.resume(),
        write: (chunk, _, done) => socket.write(chunk, done),
      });
      repaired.on('data', (chunk: Buffer) => stream.push(chunk) || repaired.pause());
      repaired.on('end', () => stream.push(null)).on('error', sink.fail);
      const outgoing = request({
        path,
        headers,
        insecureHTTPParser: true,
        maxHeaderSize: 2 * MAX_HEAD_BYTES,
        createConnection: () => stream.on('error', ignoreError),
      });
      outgoing.maxHeadersCount = 0;
      outgoing.on('response', (response) => {
        sink.head(response.statusCode ?? 0, headersOf(response.rawHeaders));
        response.on('data', sink.data).on('end', sink.end).on('error', sink.fail);
        // Bytes after a whole response are a parse error, but no reason to lose it.
        outgoing.off('error', sink.fail).on('error', (error) => response.complete || sink.fail(error));
      });
      outgoing.on('error', sink.fail).end();
    },
  };
}
