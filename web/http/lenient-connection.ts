import { validateHeaderName, validateHeaderValue } from 'node:http';
import type { Socket } from 'node:net';
import type { Connection } from './connection.ts';
import { LenientParser } from './lenient-parser.ts';

function fieldLine([name, value]: [string, string]): string {
  validateHeaderName(name);
  validateHeaderValue(name, value);
  return `${name}: ${value}\r\n`;
}

/** For servers that undici refuses. It carries one request, so a misread length cannot spoil the next response. */
export function lenientConnection(socket: Socket): Connection {
  return {
    socket,
    pause: () => socket.pause(),
    resume: () => socket.resume().setTimeout(socket.timeout ?? 0),
    destroy: () => socket.destroy(),
    send(path, headers, sink, { method = 'GET', body }) {
      const parser = new LenientParser(sink);
      const fields = Object.entries({
        ...headers,
        ...(body && { 'content-length': String(body.length) }),
        connection: 'close',
      }).map(fieldLine);
      socket
        .on('data', (bytes: Buffer) => {
          parser.write(bytes);
          socket.setTimeout(parser.quietMs);
        })
        .on('timeout', () => socket.isPaused() || parser.end())
        .on('error', (error) => parser.end(error))
        .on('close', () => parser.end());
      socket.resume().write(`${method} ${path} HTTP/1.1\r\n${fields.join('')}\r\n`, 'latin1');
      if (body) socket.write(body);
      if (socket.destroyed) parser.end();
    },
  };
}
