import { hash } from 'node:crypto';

const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';

/** SHA-1 in base 32, which is what archives and their indexes use. */
export function digestOf(bytes: Buffer): string {
  const digits = BigInt(`0x${hash('sha1', bytes)}`)
    .toString(32)
    .padStart(32, '0');
  return `sha1:${digits.replace(/./g, (digit) => BASE32.charAt(Number.parseInt(digit, 32)))}`;
}

/** A digest of another kind is not checked. */
export const contradicts = (digest: string | undefined, bytes: Buffer): boolean =>
  digest !== undefined && /^sha1:[A-Z2-7]{32}$/.test(digest) && digest !== digestOf(bytes);
