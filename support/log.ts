type Write = (message: string, fields?: Record<string, unknown>) => void;

/** Messages are whole sentences. Fields repeat their facts for machines, and hold no secrets. */
export interface Log {
  debug: Write;
  info: Write;
  warn: Write;
  error: Write;
}

const ignore: Write = () => {};

export const silentLog: Log = { debug: ignore, info: ignore, warn: ignore, error: ignore };
