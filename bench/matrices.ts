// The matrix product of examples/tensor-cores.ts, beside PyTorch's on the same numbers.
import assert from 'node:assert/strict';
import { randomFillSync } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDevice } from 'scoria';
import { createMatrixProduct, MATRIX_FEATURES } from '../examples/support/matrix-product.js';
import {
  BUDGET_MILLISECONDS,
  measure,
  type Outcome,
  printTable,
  quantile,
  readJsonLines,
  type Suite,
  withFolder,
} from './harness.js';

/** 16-bit floats of either sign, from 1/8 to 2. A GPU draws less power on simpler numbers, and so runs faster. */
function randomMatrix(side: number): Uint16Array {
  return randomFillSync(new Uint16Array(side * side)).map((bits) => (bits & 0x8fff) | 0x3000);
}

function fromHalf(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  return (bits >> 15 ? -1 : 1) * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}

export default {
  summary: 'a product of 16-bit matrices from GLSL, beside PyTorch',
  async run({ adapter }): Promise<void> {
    if (!adapter.features.has('cooperativeMatrix')) return console.log('The adapter has no cooperative matrices.');
    await using gpu = await openDevice({
      adapter,
      features: MATRIX_FEATURES.filter((name) => adapter.features.has(name)),
    });
    const side = adapter.type === 'software' ? 256 : 8192;
    const [a, b] = [randomMatrix(side), randomMatrix(side)];
    const check = (value: number, row: number, column: number): void => {
      let sum = 0;
      for (let k = 0; k < side; k++) sum += fromHalf(a[row * side + k]) * fromHalf(b[k * side + column]);
      assert.ok(Math.abs(value - sum) < 0.05 + Math.abs(sum) / 500, `[${row}, ${column}] is ${value}, not ${sum}`);
    };
    const places = Array.from({ length: 256 }, (_, i) => [(i * 33) % side, (i * i * 61 + i) % side]);
    const product = await createMatrixProduct(gpu, side);
    const bind = {
      A: gpu.createBuffer({ data: a }),
      B: gpu.createBuffer({ data: b }),
      C: gpu.createBuffer({ size: a.byteLength }),
    };
    const scoria = await measure(
      () => gpu.submit((cmd) => product.record(cmd, bind)),
      async () => {
        const c = await bind.C.read({ into: new Uint16Array(side * side) });
        for (const [row, column] of places) check(fromHalf(c[row * side + column]), row, column);
      },
    );
    await withFolder(async (folder) => {
      const files = [join(folder, 'a'), join(folder, 'b')];
      [a, b].forEach((matrix, i) => writeFileSync(files[i], matrix));
      const script = join(import.meta.dirname, 'peers/matrices.py');
      const command = ['python3', script, ...files, String(side), String(BUDGET_MILLISECONDS)];
      const { values, failure } = readJsonLines<{ outcome: Outcome; diagonal?: number[] }>(command);
      const { outcome, diagonal } = values.at(0) ?? { outcome: `failed: ${failure}` };
      if (diagonal) for (const [row] of places) check(diagonal[row], row, row);
      const outcomes = { scoria, PyTorch: outcome };
      printTable('Matrices', [{ title: `${side}x${side}, by ${product.route}`, outcomes, goals: { PyTorch: 0.5 } }]);
      for (const [name, times] of Object.entries(outcomes))
        if (typeof times === 'object')
          console.log(`${name}: ${((2 * side ** 3) / quantile(times, 0.5) / 1e9).toPrecision(3)} TFLOP/s`);
    });
  },
} satisfies Suite;
