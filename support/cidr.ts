import { isIP } from 'node:net';

/** True for a range such as `10.0.0.0/8` or `fd00::/8`, and for a bare address. */
export function isCidr(text: string): boolean {
  const [, address = '', bits = '0'] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const family = isIP(address);
  return family !== 0 && Number(bits) <= (family === 4 ? 32 : 128);
}
