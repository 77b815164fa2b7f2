// Hands a run's counts to `npm test`, which adds up the tiers. Mocha calls the teardown with its runner as `this`.
import { writeFileSync } from 'node:fs';

export function mochaGlobalTeardown() {
  writeFileSync(process.env.SCORIA_TEST_COUNTS, JSON.stringify(this.stats));
}
