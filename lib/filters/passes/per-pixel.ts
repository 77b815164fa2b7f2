// Passes in which each invocation makes one pixel.
import flattenCode from '../glsl/flatten.glsl';
import nearestCode from '../glsl/nearest.glsl';
import perPixelCode from '../glsl/per-pixel.glsl';
import placeCode from '../glsl/place.glsl';
import { type Pass, type Picture, type Rect, type Size, whole } from '../graph.js';
import type { Kernel } from '../shaders.js';

/** `code` defines `vec4 apply(ivec2 position)`. */
export function perPixelKernel(name: string, code: string): Kernel {
  return { name, code: perPixelCode + code };
}

export function perPixel(size: Size, pass: Omit<Pass, 'groups'>): Picture {
  return whole(size, { ...pass, groups: ({ width, height }) => [Math.ceil(width / 32), Math.ceil(height / 4)] });
}

const PLACE = perPixelKernel('place', placeCode);
const FLATTEN = perPixelKernel('flatten', flattenCode);
const NEAREST = perPixelKernel('nearest', nearestCode);

/** Puts `input` at (x, y) on a background of that size, whose colour is in the working space. */
export function place(input: Picture, { x, y, ...size }: Rect, background: readonly number[]): Picture {
  return perPixel(size, {
    inputs: [input],
    kernel: PLACE,
    integers: [x, y, input.width, input.height],
    floats: background,
    needs: (region) => ({ ...region, x: region.x - x, y: region.y - y }),
  });
}

export function copy(input: Picture): Picture {
  return place(input, { x: 0, y: 0, width: input.width, height: input.height }, [0, 0, 0, 0]);
}

/** Lays `input` over an opaque colour, which is in the working space. */
export function over(input: Picture, color: readonly number[]): Picture {
  return perPixel(input, { inputs: [input], kernel: FLATTEN, floats: color, needs: (region) => region });
}

export function nearest(input: Picture, size: Size): Picture {
  const pick = (side: keyof Size, index: number): number => Math.floor(((index + 0.5) * input[side]) / size[side]);
  return perPixel(size, {
    inputs: [input],
    kernel: NEAREST,
    needs({ x, y, width, height }): Rect {
      const [left, right] = [pick('width', x), pick('width', x + width - 1)];
      const [top, bottom] = [pick('height', y), pick('height', y + height - 1)];
      return { x: left, y: top, width: right - left + 1, height: bottom - top + 1 };
    },
    bind(cache) {
      const [across, down] = (['width', 'height'] as const).map((side) =>
        cache.table(`nearest ${input[side]} ${size[side]}`, () =>
          new Float32Array(size[side]).map((_, i) => pick(side, i)),
        ),
      );
      return { across, down };
    },
  });
}
