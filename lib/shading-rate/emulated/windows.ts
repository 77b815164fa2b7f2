// NVIDIA's GPUs cut a triangle at the viewport's edge with a scissor. A driver that clips it there instead makes new
// corners, and snapping those moves the edges. So the driver is given a viewport many times larger, and that scissor.
import type { Limits, ViewportAndScissor } from '../../core/index.js';
import type { ShaderWindow } from '../rewrite/parameters.js';

/** A power of two, so that scaling positions by it rounds nothing. */
function largestEnlargement(limits: Limits, { x, y, width, height }: ViewportAndScissor['viewport']): number {
  const reach = Math.min(-limits.viewportBoundsRange[0], limits.viewportBoundsRange[1]);
  const room = (start: number, size: number, axis: number): number =>
    Math.min(limits.maxViewportDimensions[axis], 2 * (reach - Math.abs(start + size / 2))) / Math.abs(size);
  return 2 ** Math.max(0, Math.floor(Math.log2(Math.min(room(x, width, 0), room(y, height, 1)))));
}

/** The pixels that the viewport touches, as a start and a length, within the scissor's. */
function overlap(start: number, size: number, scissorStart: number, scissorSize: number): [number, number] {
  const ends = [start, start + size];
  const [low, high] = [Math.floor(Math.min(...ends)), Math.ceil(Math.max(...ends))].map((edge) =>
    Math.min(Math.max(edge, scissorStart), scissorStart + scissorSize),
  );
  return [low, high - low];
}

export function shaderWindow(
  limits: Limits,
  { viewport, scissor }: ViewportAndScissor,
  enlarges: boolean,
): ShaderWindow {
  const [x, width] = overlap(viewport.x, viewport.width, scissor.x, scissor.width);
  const [y, height] = overlap(viewport.y, viewport.height, scissor.y, scissor.height);
  return {
    viewport,
    bounds: { x, y, width, height },
    enlargement: enlarges ? largestEnlargement(limits, viewport) : 1,
  };
}

export function driverWindow({ viewport, bounds, enlargement }: ShaderWindow): ViewportAndScissor {
  const [width, height] = [viewport.width * enlargement, viewport.height * enlargement];
  const [x, y] = [viewport.x - (width - viewport.width) / 2, viewport.y - (height - viewport.height) / 2];
  return { viewport: { ...viewport, x, y, width, height }, scissor: bounds };
}
