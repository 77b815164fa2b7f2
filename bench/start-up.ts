// The time from a running process to an open device, in new processes.
import type { Adapter } from 'scoria';
import { commandOf, peerEnvironment } from './contest.js';
import { type Outcome, quantile, readJsonLines, type Row } from './harness.js';
import { peerPath } from './peers/load-peer.js';

const RUNS = 9;
const ALLOWANCE_MILLISECONDS = 40;

function script(open: string): string[] {
  const timed = `const start = performance.now(); ${open};
    console.log(JSON.stringify({ milliseconds: performance.now() - start })); process.exit(0);`;
  return [process.execPath, '--input-type=module', '--eval', timed];
}

export async function startUpRow(adapter: Adapter): Promise<Row> {
  const dawn = JSON.stringify(peerPath('webgpu'));
  const name = JSON.stringify(adapter.name);
  const commands = {
    scoria: script(
      `await (await import(${JSON.stringify(import.meta.resolve('scoria'))})).openDevice({ adapter: ${name} })`,
    ),
    Dawn: script(`globalThis.dawn = (await import(${dawn})).create(['adapter=' + ${name}]);
      await (await dawn.requestAdapter()).requestDevice()`),
    'C++': await commandOf('C++', adapter),
  };
  const outcomes: Record<string, Outcome> = {};
  // In turns, since a driver's start-up drifts.
  for (let run = 0; run < RUNS; run++) {
    for (const [contender, command] of Object.entries(commands)) {
      const earlier = outcomes[contender] ?? [];
      if (typeof earlier === 'string') continue;
      const { values, failure } = readJsonLines<{ milliseconds: number }>(command, peerEnvironment(adapter));
      outcomes[contender] = failure ?? [...earlier, values[0].milliseconds];
    }
  }
  const plain = typeof outcomes['C++'] === 'object' ? quantile(outcomes['C++'], 0.5) : NaN;
  return { title: 'import and open a device', outcomes, goals: { 'C++': plain / (plain + ALLOWANCE_MILLISECONDS) } };
}
