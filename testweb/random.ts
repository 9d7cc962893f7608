/** Gives a whole number from 0 up to, but not including, `bound`. */
export type Random = (bound: number) => number;

/** The same keys always give the same sequence, so any page can be written afresh on request. */
export function seededRandom(...keys: number[]): Random {
  let state = keys.reduce((mixed, key) => scramble(mixed ^ scramble(key + 1)), 1);
  return (bound) => {
    state = (state + 0x9e3779b9) | 0;
    return scramble(state) % bound;
  };
}

/** Deals `cards` in random order, none a second time until all have been dealt. */
export function deck(cards: string[], random: Random): () => string {
  let left: string[] = [];
  return () => {
    if (left.length === 0) left = [...cards];
    return left.splice(random(left.length), 1)[0] ?? '';
  };
}

/** MurmurHash3's finaliser. */
function scramble(value: number): number {
  let bits = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}
