import { mock } from 'node:test';
import { register } from 'tsx/esm/api';

/** The pixels that an example saved, by name; what it printed; and the path of each pipeline that has a rate. */
export async function runExample(gpu, name) {
  // tsImport would give the example a second copy of scoria, which takes none of this device's images.
  const unregister = register();
  const { default: example } = await import(`../../../examples/${name}.ts`).finally(unregister);
  const saved = new Map();
  const save = async (file, picture) => saved.set(file, picture.data ? picture : await picture.read());
  const log = mock.method(console, 'log', () => {}).mock;
  const create = mock.method(Object.getPrototypeOf(gpu), 'createGraphicsPipeline').mock;
  await example.run({ gpu, save }).finally(() => mock.restoreAll());
  const pipelines = await Promise.all(create.calls.map(({ result }) => result));
  return {
    saved,
    log: log.calls.map((call) => call.arguments).join('\n'),
    paths: pipelines.flatMap(({ shadingRatePath }) => shadingRatePath ?? []),
  };
}
