// main.ts <contender> <adapter> <work>:<size>...
// Each contender has a process of its own, so that none pays for another's garbage or ends with its crash.
import { readFileSync, writeSync } from 'node:fs';
import { measure, type Outcome } from '../harness.js';
import { CHECKS, type Contender, type WorkName } from '../works.js';

const [name, adapter, ...jobs] = process.argv.slice(2);
const works = await ((await import(`./${name}.js`)) as { default: Contender }).default(adapter);

async function outcomeOf(work: WorkName, size: number): Promise<Outcome | undefined> {
  const trial = await works[work]?.(size);
  globalThis.gc?.();
  return (
    trial &&
    measure(
      () => trial.run(),
      async () => {
        CHECKS[work](await trial.output(), size);
      },
    )
  );
}

// `resourceUsage` would count the parent's memory from before the fork.
const peakKiB = (): number => Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))?.[1]);

for (const job of jobs) {
  const [work, size] = job.split(':');
  const outcome = await outcomeOf(work as WorkName, Number(size)).catch(
    (error: unknown) => (error as Error).message.split('\n')[0],
  );
  const rounded = typeof outcome === 'object' ? outcome.map((time) => Number(time.toPrecision(4))) : outcome;
  writeSync(1, `${JSON.stringify({ job, outcome: rounded, peakKiB: peakKiB() })}\n`);
}
// Dawn never lets Node exit by itself.
process.exit(0);
