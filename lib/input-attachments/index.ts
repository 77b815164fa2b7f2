// Gives a fragment shader's `subpassInput`s their texels: from the pass's own attachments, where the pipeline's
// `inputAttachments` say so, and otherwise from whatever image the caller binds.
import { checkArray, checkInteger, checkOneOf, checkRule } from '../base/check.js';
import type {
  Extension,
  ExtensionHost,
  GraphicsDraft,
  GraphicsPipeline,
  GraphicsPipelineOptions,
} from '../core/index.js';
import { LocalReads } from './local-reads.js';
import type { InputAttachment, LocalInput } from './types.js';

export type { InputAttachment } from './types.js';

declare module '../core/index.js' {
  interface GraphicsPipelineOptions {
    /**
     * By `input_attachment_index`: the attachment of the pass that each `subpassInput` reads, with no binding. Needs
     * the feature `dynamicRenderingLocalRead`. Without it, bind an image from an earlier pass to each by name.
     */
    inputAttachments?: readonly (InputAttachment | null)[];
  }
}

function checkSources(host: ExtensionHost, options: GraphicsPipelineOptions): (InputAttachment | null)[] {
  const { inputAttachments, targets = [], depthStencil } = options;
  host.requireFeature('dynamicRenderingLocalRead', 'inputAttachments');
  return checkArray(inputAttachments, 'inputAttachments', 0, 64).map((source, i) => {
    const path = `inputAttachments[${i}]`;
    if (source === null) return null;
    const exists =
      typeof source === 'string'
        ? depthStencil?.format.includes(checkOneOf(source, path, ['depth', 'stencil']))
        : targets[checkInteger(source, path)];
    checkRule(
      Boolean(exists),
      path,
      `the pipeline has no ${typeof source === 'string' ? source : `targets[${source}]`}`,
    );
    return source;
  });
}

export function inputAttachments(host: ExtensionHost): Extension {
  const sourcesOf = new WeakMap<GraphicsDraft, readonly (InputAttachment | null)[]>();
  const inputsOf = new WeakMap<GraphicsPipeline, readonly LocalInput[]>();
  const readsLocally = host.features.has('dynamicRenderingLocalRead');
  return {
    options: { graphicsPipeline: ['inputAttachments'] },
    graphicsPipeline(draft, options) {
      if (options.inputAttachments !== undefined) sourcesOf.set(draft, checkSources(host, options));
    },
    async sources(draft, shaders) {
      const at = shaders.length - 1;
      if (!shaders[at].reflection.capabilities.flat().includes('InputAttachment')) return;
      const { fetchInputs, placeInputs } = await import('./rewrite.js');
      const sources = sourcesOf.get(draft);
      if (sources === undefined) {
        const choosesLayer = shaders.slice(0, at).some(({ reflection }) => reflection.builtIns.has('Layer'));
        shaders[at] = await fetchInputs(
          shaders[at],
          draft.views > 0 ? 'ViewIndex' : choosesLayer ? 'Layer' : undefined,
        );
        return;
      }
      const { shader, inputs } = await placeInputs(shaders[at], sources);
      shaders[at] = shader;
      draft.created.push((pipeline) => inputsOf.set(pipeline as GraphicsPipeline, inputs));
    },
    // Vulkan demands VK_DEPENDENCY_VIEW_LOCAL_BIT in a pass with views. The validation layer refuses it, since it does
    // not count dynamic rendering as a pass.
    isFalseAlarm: ({ id }) => id === 'VUID-vkCmdPipelineBarrier-dependencyFlags-01186',
    render: readsLocally ? (control) => new LocalReads(control, inputsOf) : undefined,
  };
}
