// The product of two square matrices of 16-bit floats, on cooperative matrices.
import type { Buffer, CommandEncoder, Device, FeatureName } from 'scoria';

export const MATRIX_FEATURES: readonly FeatureName[] = ['cooperativeMatrix', 'cooperativeMatrixTensorAddressing'];

export interface MatrixProduct {
  /** The GLSL extension that it uses. */
  readonly route: string;
  /** C = A * B, each row by row. */
  record(cmd: CommandEncoder, bind: Record<'A' | 'B' | 'C', Buffer>): void;
}

/** The macros of product-tiles.glsl. UNROLL matters most: on an H100, 64 is 1.7 times as fast as 1. */
const TILES = { M: 128, N: 256, K: 32, THREADS: 256, UNROLL: 64, BAND: 16 };

/** `side` is a power of two, from 256 up. */
export async function createMatrixProduct(gpu: Device, side: number): Promise<MatrixProduct> {
  const shapes = gpu.matrixShapes.filter(({ a, b, c }) => a === 'float16' && b === a && c === 'float32');
  const takesTiles = shapes.some(({ workgroupInvocations }) => workgroupInvocations === TILES.THREADS);
  const own = shapes.find(({ flexible }) => !flexible);
  if (!own) throw new Error(`${gpu.adapter.name} cannot multiply matrices of 16-bit floats into 32-bit ones`);
  const tiles = { ...TILES, UNROLL: Math.min(TILES.UNROLL, side / TILES.K) };
  const { subgroupSize } = gpu.adapter.properties;
  const defines = { SIDE: side, ...(takesTiles ? tiles : { M: own.m, N: own.n, K: own.k, THREADS: subgroupSize }) };
  const source = new URL(`../shaders/product-${takesTiles ? 'tiles' : 'subgroups'}.glsl`, import.meta.url);
  const kernel = await gpu.createComputePipeline({ shader: { source, defines }, subgroupSize });
  const groups = [defines.N, defines.M].map((tile) => side / tile / (takesTiles ? 1 : 4));
  return {
    route: takesTiles ? 'GL_NV_cooperative_matrix2' : 'GL_KHR_cooperative_matrix',
    record: (cmd, bind) => cmd.dispatch(kernel, { groups, bind }),
  };
}
