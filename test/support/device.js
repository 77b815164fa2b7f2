import assert from 'node:assert/strict';
import { openDevice, ValidationError } from 'scoria';
import { useDevice } from 'scoria/testing';
import { skipUnless } from './skip.js';

export const tier = process.env.SCORIA_TEST_TIER;

/** Wine offers programs no layers. Every other tier insists on Khronos' own. */
export const hasLayer = tier !== 'windows';

/** `useDevice`, with the layer. What its `createBuffer` and `createImage` make is disposed when the test ends. */
export function useValidatedDevice(options = {}) {
  const t = useDevice({ validation: hasLayer, ...options });
  return Object.assign(t, {
    createBuffer: (buffer) => t.own(t.gpu.createBuffer(buffer)),
    createImage: (image) => t.own(t.gpu.createImage(image)),
  });
}

/** Runs `use` on a device of its own, closes that, and asserts that the layer sent no message. */
export async function withValidatedDevice(options, use) {
  const messages = [];
  const gpu = await openDevice({
    validation: hasLayer,
    pipelineCache: false,
    onValidationMessage: (each) => messages.push(each),
    ...options,
  });
  try {
    await use(gpu);
  } finally {
    await gpu.dispose();
  }
  assert.deepEqual(messages, []);
}

/** Asserts that `action` throws or rejects with a ValidationError at `path`, with a matching message and VUID number. */
export async function assertInvalid(action, path, { message = /./, vuid } = {}) {
  await assert.rejects(
    async () => action(),
    (error) => {
      if (!(error instanceof ValidationError)) throw error;
      assert.equal(error.path, path, error.message);
      assert.match(error.message, message);
      if (vuid)
        assert.ok(
          error.vuids.some((id) => id.endsWith(vuid)),
          `${error.message} should cite ${vuid}`,
        );
      return true;
    },
  );
}

/** `useValidatedDevice` with those of the features and extensions that the adapter has. */
export function useDeviceWith(...wanted) {
  const [features, extensions] = [[], []];
  before(async () => {
    const gpu = await openDevice();
    features.push(...wanted.filter((name) => gpu.adapter.features.has(name)));
    extensions.push(...wanted.filter((name) => gpu.adapter.extensions.has(name)));
    await gpu.dispose();
  });
  return useValidatedDevice({ features, extensions });
}

export function needLayer(context) {
  skipUnless(context, hasLayer, 'Wine offers no validation layer');
}
