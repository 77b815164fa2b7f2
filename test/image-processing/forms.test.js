import { useValidatedDevice } from '../support/device.js';
import { skipUnless } from '../support/skip.js';
import { createInputs, FORMS } from './forms.js';
import { assertClose } from './support.js';

describe('image-processing shaders', () => {
  const t = useValidatedDevice({ phaseRule: 'specification' });

  for (const [name, form] of Object.entries(FORMS)) {
    it(`work with ${name}`, async function () {
      const feature = 'shaderSampledImageArrayNonUniformIndexing';
      skipUnless(this, !name.includes('nonuniform') || t.gpu.features.has(feature), `the adapter lacks ${feature}`);
      const [actual, expected] = await form(t.gpu, createInputs(t.gpu));
      expected.forEach((values, index) => assertClose(actual[index], values));
    });
  }
});
