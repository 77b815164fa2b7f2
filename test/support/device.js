import assert from 'node:assert/strict';
import { openDevice, ValidationError } from 'scoria';
import { useDevice } from 'scoria/testing';
import { skipUnless } from './skip.js';

export const tier = process.env.SCORIA_TEST_TIER;

/** Wine offers programs no layers. Every other tier insists on Khronos' own. */
export const hasLayer = tier !== 'windows';

/** `useDevice`, with the layer. */
export function useValidatedDevice(options = {}) {
  return useDevice({ validation: hasLayer, ...options });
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
