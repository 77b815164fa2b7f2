import assert from 'node:assert/strict';
import { openDevice, ValidationError } from 'scoria';

export const tier = process.env.SCORIA_TEST_TIER;

/** Opens a device under Khronos' layer for the enclosing suite. Any message that `tolerate` refuses fails the test. */
export function useValidatedDevice({ tolerate = () => false, ...options } = {}) {
  const context = { gpu: undefined, messages: [] };
  const checkQuiet = () => {
    const messages = context.messages.splice(0).filter((message) => !tolerate(message));
    assert.deepEqual(
      messages.map(({ id, text }) => `${id}: ${text}`),
      [],
    );
  };
  before(async () => {
    const onValidationMessage = (message) => context.messages.push(message);
    context.gpu = await openDevice({ validation: true, pipelineCache: false, onValidationMessage, ...options });
  });
  afterEach(async () => {
    await context.gpu.idle();
    checkQuiet();
  });
  after(async () => {
    await context.gpu?.dispose();
    checkQuiet();
  });
  return context;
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
