import { expect, test } from 'vitest';
import { contentHashOf } from '../../corpus/draft.ts';
import { splitFingerprints, textFingerprints } from '../../corpus/duplicates/fingerprints.ts';
import { tokenize } from '../../corpus/tokens.ts';
import { nearPair } from '../../testweb/near-pairs.ts';
import { seededRandom } from '../../testweb/random.ts';

const claimed = (text) => splitFingerprints(textFingerprints(contentHashOf(text), tokenize(text)));

function shareCaught(language, pairs, least, most) {
  const caught = Array.from({ length: pairs }, (_, pair) =>
    nearPair(language, seededRandom(pair), least, most).map(claimed),
  ).filter(([first, second]) => first.some((fingerprint) => second.includes(fingerprint)));
  return caught.length / pairs;
}

test.each(['en', 'zh'])('in %s, pairs just over 0.9 are caught and pairs just under 0.4 are not', (language) => {
  expect(shareCaught(language, 500, 0.9, 0.92)).toBeGreaterThanOrEqual(0.95);
  expect(shareCaught(language, 2500, 0.35, 0.4)).toBeLessThan(0.001);
});

test('case, spacing and punctuation change only the exact fingerprint', () => {
  const [exact, ...bands] = claimed('Über den Fluss führt eine Brücke. 桥很旧，但是很美。');
  const [otherExact, ...otherBands] = claimed('# über den  fluss\n\nFÜHRT eine Brücke 桥很旧 但是很美');
  expect(otherExact).not.toBe(exact);
  expect(otherBands).toEqual(bands);
});

test('texts with no words have no bands to share', () => {
  expect(claimed('*** ---')).toHaveLength(1);
});

test('the fingerprints are a stored format, and stay as they are', () => {
  expect(claimed('The ferry crosses the river twice a day, 每天两次。').slice(0, 3)).toMatchInlineSnapshot(`
    [
      4429240367306899422n,
      -9146866242966733572n,
      1438014543176383251n,
    ]
  `);
});
