import assert from 'node:assert/strict';
import { useValidatedDevice } from '../support/device.js';
import { needFeature } from '../support/skip.js';
import { COMMAND_WEIGHTS, createTools } from './commands.js';
import { Dice, fuzz, stepsOf } from './support.js';
import { Refusal, STEP_WEIGHTS, World } from './world.js';

describe('random sequences of valid and invalid calls', () => {
  // Each sequence checks for leaks itself, by `liveObjects`.
  const t = useValidatedDevice({ allowLeaks: true });
  const other = useValidatedDevice();

  it('are refused exactly where a CPU model says, give its contents, and cause no validation message', async function () {
    needFeature(this, t.gpu, 'fragmentStoresAndAtomics');
    const tools = { ...(await createTools(t.gpu)), foreign: other.createBuffer({ size: 4096 }) };
    const lasting = t.gpu.liveObjects();
    await fuzz(this, t, stepsOf(STEP_WEIGHTS, 24, stepsOf(COMMAND_WEIGHTS, 8)), 400, async (steps, counts) => {
      const world = new World(t.gpu, tools, counts);
      try {
        for (const { kind, seed, inner } of steps) {
          try {
            const pending = world[kind](new Dice(seed), inner);
            if (pending) await pending;
          } catch (error) {
            if (!(error instanceof Refusal)) throw error;
          }
        }
      } finally {
        await world.finish();
      }
      assert.deepEqual(t.gpu.liveObjects(), lasting);
    });
  });
});
