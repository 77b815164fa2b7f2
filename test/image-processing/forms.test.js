import { useValidatedDevice } from '../support/device.js';
import { FULL_SCREEN } from '../support/shaders.js';
import { needFeature } from '../support/skip.js';
import { createInputs, FORMS } from './forms.js';
import { assertClose, CALLS, HEADER, SEPARATE } from './support.js';

describe('image-processing shaders', () => {
  const t = useValidatedDevice({ allowLeaks: true, phaseRule: 'specification' });

  for (const [name, form] of Object.entries(FORMS)) {
    it(`work with ${name}`, async function () {
      if (name.includes('nonuniform')) needFeature(this, t.gpu, 'shaderSampledImageArrayNonUniformIndexing');
      const [actual, expected] = await form(t.gpu, createInputs(t.gpu));
      expected.forEach((values, index) => assertClose(actual[index], values));
    });
  }

  it('work in a command list that is submitted twice, and under a coarse shading rate', async () => {
    const { gpu } = t;
    const { images, views, states, weighted } = createInputs(gpu);
    const pipeline = await gpu.createGraphicsPipeline({
      vertex: FULL_SCREEN,
      fragment: `${HEADER}${SEPARATE}
        layout(location = 0) out vec4 colour;
        void main() { vec4 p = gl_FragCoord + 0.25; colour = ${CALLS.weighted}; }`,
      targets: [{ format: 'rgba32float' }],
      shadingRate: { palette: ['2x2'] },
    });
    const targets = views.map(() => gpu.createImage({ width: 4, height: 2, format: 'rgba32float' }));
    const list = gpu.createCommandList((cmd) =>
      targets.forEach((image, at) =>
        cmd.render({ color: [{ image }] }, (pass) => {
          pass.setPipeline(pipeline);
          pass.bind({ first: images[0], kernel: views[at], state: states[0] });
          pass.draw(3);
        }),
      ),
    );
    for (const texture of [0, 1]) {
      images[0].write((await images[texture].read()).data);
      await gpu.submit(list);
      for (const [kernel, image] of targets.entries()) {
        const row = [1.25, 1.25, 3.25, 3.25].flatMap((x) => weighted(texture, kernel, [x, 1.25]));
        assertClose((await image.read()).data, [...row, ...row]);
      }
    }
  });
});
