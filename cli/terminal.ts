import type { Log } from '../support/log.ts';
import { printable } from '../support/plain-text.ts';

const LEVELS = ['debug', 'info', 'warn', 'error'] as const;
const PREFIXES = { debug: 'debug: ', info: '', warn: 'warning: ', error: 'error: ' };
const CLEAR_LINE = '\r\x1b[K';

type Level = (typeof LEVELS)[number];

/** Standard error: log lines, and under them one progress line that is redrawn in place. */
class Terminal {
  level: Level = 'info';
  format: 'text' | 'json' = 'text';
  readonly log: Log = {
    debug: (message, fields) => this.#write('debug', message, fields),
    info: (message, fields) => this.#write('info', message, fields),
    warn: (message, fields) => this.#write('warn', message, fields),
    error: (message, fields) => this.#write('error', message, fields),
  };
  #progress = '';

  get isLive(): boolean {
    return process.stderr.isTTY === true && this.format === 'text' && process.env.TERM !== 'dumb';
  }

  /** An empty line takes the progress away. */
  showProgress(line: string): void {
    const cut = line.slice(0, (process.stderr.columns || 80) - 1);
    if (!this.isLive || cut === this.#progress) return;
    this.#progress = cut;
    process.stderr.write(CLEAR_LINE + cut);
  }

  crash(error: unknown): void {
    this.showProgress('');
    process.stderr.write(
      `${printable(error instanceof Error ? (error.stack ?? error.message) : String(error), '\n')}\n`,
    );
  }

  #write(level: Level, message: string, fields?: Record<string, unknown>): void {
    if (LEVELS.indexOf(level) < LEVELS.indexOf(this.level)) return;
    const line =
      this.format === 'json'
        ? JSON.stringify({ time: new Date().toISOString(), level, message, ...fields })
        : PREFIXES[level] + message;
    process.stderr.write(`${this.#progress && CLEAR_LINE}${printable(line)}\n${this.#progress}`);
  }
}

export const terminal = new Terminal();

/** Writes a result to standard output. */
export const print = (text: string): void => void process.stdout.write(`${text}\n`);
