import { expectGolden } from 'scoria/testing';

describe('many goldens', () => {
  for (let i = 0; i < 8; i++) {
    it(`fails ${i}`, () => expectGolden({ width: 1, height: 1, data: Uint8Array.of(i) }, `absent-${i}.png`));
  }
});
