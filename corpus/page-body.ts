import { compressSync, uncompressSync } from 'lz4-napi';

// LZ4 takes a page to about a quarter of its size for a tenth of gzip's CPU.
export const packBody = (body: Buffer): Buffer => compressSync(body);

export const unpackBody = (packed: Buffer): Buffer => uncompressSync(packed);
