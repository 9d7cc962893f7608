const UTF16_BY_MARK: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** Converts a file that Windows saved as UTF-16. Any other is returned as it is. */
export function fromUtf16(file: Buffer): Buffer {
  const encoding = UTF16_BY_MARK[file.toString('hex', 0, 2)];
  return encoding ? Buffer.from(new TextDecoder(encoding).decode(file)) : file;
}
