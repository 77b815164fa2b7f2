// Checks task and mesh shaders against the adapter's limits, and keeps what a mesh shader emits within what it declares.
import type { Extension, ExtensionHost } from '../core/index.js';

export function meshShading({ adapter }: ExtensionHost): Extension {
  return {
    async sources({ views }, shaders) {
      const at = shaders.findIndex(({ stage }) => stage === 'mesh');
      if (at < 0) return;
      const [{ checkBuiltIns, checkMeshLimits }, { boundOutputs }] = await Promise.all([
        import('./limits.js'),
        import('./outputs.js'),
      ]);
      checkBuiltIns(shaders);
      checkMeshLimits(adapter.properties, shaders.slice(0, at + 1), views);
      shaders[at] = await boundOutputs(shaders[at]);
    },
  };
}
