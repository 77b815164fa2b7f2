// A picture's rows are mixed by a matrix on its left, and its columns by one on its right. With a band of bell curves
// as that matrix, two products blur it; here the band widens away from the middle, as in a tilted lens.
import type { Buffer } from 'scoria';
import sharp from 'sharp';
import type { Example } from './support/example.js';
import { createMatrixProduct, MATRIX_FEATURES } from './support/matrix-product.js';

const SIDE = 512;

/** A Gaussian in each row, centred on the diagonal. */
function blurMatrix(): Float32Array {
  const matrix = new Float32Array(SIDE * SIDE);
  for (let row = 0; row < SIDE; row++) {
    const sigma = 0.3 + 40 * (row / SIDE - 0.5) ** 2;
    const weights = Array.from({ length: SIDE }, (_, column) => Math.exp(-0.5 * ((column - row) / sigma) ** 2));
    const sum = weights.reduce((total, weight) => total + weight);
    weights.forEach((weight, column) => (matrix[row * SIDE + column] = weight / sum));
  }
  return matrix;
}

export default {
  summary: 'matrix products on tensor cores, which blur a picture',
  features: MATRIX_FEATURES,
  async run(context): Promise<void> {
    const { gpu } = context;
    const { data, width, height } = await context.picture();
    const pixels = await sharp(data, { raw: { width, height, channels: 4 } })
      .resize(SIDE, SIDE)
      .raw()
      .toBuffer();
    const product = await createMatrixProduct(gpu, SIDE);
    // An image of 16-bit floats converts to and from JavaScript's 32-bit ones.
    const halves = gpu.createImage({ width: SIDE, height: SIDE, format: 'r16float' });
    const [blur, transposed, channel, mixed] = [0, 1, 2, 3].map(() => gpu.createBuffer({ size: SIDE * SIDE * 2 }));
    const upload = (buffer: Buffer, at: (index: number) => number): void => {
      halves.write(Float32Array.from({ length: SIDE * SIDE }, (_, index) => at(index)));
      void gpu.submit((cmd) => cmd.copyImageToBuffer(halves, buffer));
    };
    const matrix = blurMatrix();
    upload(blur, (index) => matrix[index]);
    upload(transposed, (index) => matrix[(index % SIDE) * SIDE + Math.floor(index / SIDE)]);
    for (const offset of [0, 1, 2]) {
      upload(channel, (index) => pixels[index * 4 + offset]);
      await gpu.submit((cmd) => {
        product.record(cmd, { A: blur, B: channel, C: mixed });
        product.record(cmd, { A: mixed, B: transposed, C: channel });
        cmd.copyBufferToImage(channel, halves);
      });
      (await halves.read()).data.forEach(
        (value, index) => (pixels[index * 4 + offset] = Math.min(Math.round(value), 255)),
      );
    }
    console.log(`  six products of ${SIDE}x${SIDE} matrices, by ${product.route}`);
    await context.save('tensor-cores', { width: SIDE, height: SIDE, format: 'rgba8unorm-srgb', data: pixels });
  },
} satisfies Example;
