import assert from 'node:assert/strict';
import { useDeviceWith } from '../support/device.js';
import { needFeature } from '../support/skip.js';
import { drawMeshRates } from './support/frames.js';

const palette = ['1x1', '2x2', '2x1', '1x2'];
const EYES = [
  [0, 1, 2, 3],
  [1, 1, 0, 2],
];
const refusal = (message) => ({ name: 'UnsupportedError', message });

describe('shading rates with a mesh shader', () => {
  const t = useDeviceWith('meshShader');
  beforeEach(function () {
    needFeature(this, t.gpu, 'meshShader');
  });

  it("follow each view's rate image in hardware, and are not emulated", async function () {
    needFeature(this, t.gpu, 'multiviewMeshShader');
    await t.eachPath('shadingRate', async (gpu, path) => {
      const drawn = drawMeshRates(gpu, { palette }, EYES);
      const isAble = path === 'nv' || (path === 'khr' && gpu.adapter.properties.layeredShadingRateAttachments);
      if (isAble) assert.deepEqual(await drawn, ['1x1 2x2 2x1 1x2', '2x2 2x2 1x1 2x1']);
      else await assert.rejects(drawn, refusal(/mesh shader/));
    });
  });

  it("take each primitive's own rate on 'khr', and refuse it elsewhere", () =>
    t.eachPath('shadingRate', async (gpu) => {
      const drawn = drawMeshRates(gpu, { palette, primitive: 'min' }, [[1, 2, 1, 0]], { RATED: 1 });
      if (gpu.features.has('primitiveFragmentShadingRateMeshShader'))
        assert.deepEqual(await drawn, ['2x2 2x1 1x2 1x1']);
      else await assert.rejects(drawn, refusal(/gl_PrimitiveShadingRateEXT.*'khr'/));
    }));
});
