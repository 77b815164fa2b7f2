import { ValidationError } from '../../base/errors.js';
import { writesDepthOrStencil } from '../pipeline/output-state.js';
import type { GraphicsPipeline } from '../pipeline/pipeline.js';
import type { RenderTargets } from './attachments.js';

/** Throws unless the pipeline can draw into these targets. */
export function checkPipelineFits(pipeline: GraphicsPipeline, targets: RenderTargets): void {
  const { state, choosesLayer } = pipeline;
  const { signature, readOnly, layeredImage } = targets;
  if (state.signature !== signature) {
    throw new ValidationError(
      'pipeline',
      `${pipeline.description} is for ${state.signature}, but the pass has ${signature}`,
    );
  }
  if (readOnly && writesDepthOrStencil(state.info.pDepthStencilState)) {
    const remedy = 'give it depthWriteEnabled: false, and stencil operations that keep';
    throw new ValidationError('pipeline', `${pipeline.description} writes to a read-only attachment; ${remedy}`);
  }
  if (choosesLayer && layeredImage !== undefined) {
    const remedy = 'give `image.createView()` to draw to all its layers, or a `layer`';
    throw new ValidationError(
      layeredImage,
      `${pipeline.description} writes gl_Layer, but an image stands for its first layer only; ${remedy}`,
    );
  }
}
