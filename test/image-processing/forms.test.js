import { useValidatedDevice } from '../support/device.js';
import { needFeature } from '../support/skip.js';
import { createInputs, FORMS } from './forms.js';
import { assertClose } from './support.js';

describe('image-processing shaders', () => {
  const t = useValidatedDevice({ phaseRule: 'specification' });

  for (const [name, form] of Object.entries(FORMS)) {
    it(`work with ${name}`, async function () {
      if (name.includes('nonuniform')) needFeature(this, t.gpu, 'shaderSampledImageArrayNonUniformIndexing');
      const [actual, expected] = await form(t.gpu, createInputs(t.gpu));
      expected.forEach((values, index) => assertClose(actual[index], values));
    });
  }
});
