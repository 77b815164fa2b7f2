// The attachment that stands for a rate image and a palette together.
import * as vk from '../../binding/vk.js';
import type { Adapter } from '../../core/adapter.js';
import type { Core } from '../../core/core.js';
import { checkViewRange, type ImageView } from '../../core/image-view.js';
import { Image } from '../../core/image.js';
import { type ComputePipeline, createComputePipeline } from '../../core/pipeline.js';
import type { RatePass } from '../path.js';
import { TEXEL_SIZE } from '../rates.js';
import source from './resolve.glsl';

const GROUP_SIZE = 8;

/** The largest square texel that divides a rate image's; undefined if the adapter has none. */
export function attachmentTexelSize({ properties }: Adapter): number | undefined {
  const { minFragmentShadingRateAttachmentTexelSize: min, maxFragmentShadingRateAttachmentTexelSize: max } = properties;
  if (!min || !max) return undefined;
  const size = Math.min(max.width, max.height, TEXEL_SIZE);
  return size >= Math.max(min.width, min.height, 1) ? size : undefined;
}

export type Attach = (pass: RatePass, rates: ImageView, sizeCodes: readonly number[]) => void;

/** Passes share attachments, and sizes go in powers of two, so that a device never holds more than a few. */
function attachmentFor(core: Core, texels: number): ImageView {
  const side = Math.max(GROUP_SIZE, 2 ** Math.ceil(Math.log2(texels)));
  return core.memo(`rate attachment ${side}`, () => {
    const image = new Image(core, { width: side, height: side, format: 'r8uint', usage: ['shading-rate', 'storage'] });
    return image.hide().ownView(checkViewRange(image, {}));
  });
}

function attacher(core: Core, resolve: ComputePipeline, texelSize: number): Attach {
  const attached = new WeakMap<RatePass, string>();
  return (pass, rates, sizeCodes) => {
    // A draw of this very pass may have written the rates.
    const contents = `${sizeCodes.join()} ${rates.image.lastWrite}`;
    if (attached.get(pass) === contents) return;
    const { control } = pass;
    const texels = [control.targets.width, control.targets.height].map((pixels) => Math.ceil(pixels / texelSize));
    const attachment = attachmentFor(core, Math.max(...texels));
    const groups = texels.map((count) => Math.ceil(count / GROUP_SIZE));
    // An attachment is fixed for the length of one of Vulkan's passes.
    control.restart(
      (cmd) => {
        cmd.dispatch(resolve, { groups, bind: { rates, attachment }, push: { sizeCodes } });
      },
      [
        {
          sType: 'VkRenderingFragmentShadingRateAttachmentInfoKHR',
          imageView: attachment.handle,
          imageLayout: vk.IMAGE_LAYOUT_GENERAL,
          shadingRateAttachmentTexelSize: { width: texelSize, height: texelSize },
        },
      ],
    );
    control.read(attachment, 'shadingRateImage');
    attached.set(pass, contents);
  };
}

/** Compiles on the first call. */
export function loadAttacher(core: Core): Promise<Attach> {
  return core.memo('rate attacher', async () => {
    const texelSize = attachmentTexelSize(core.adapter) as number;
    const shader = { source, defines: { TEXELS_PER_RATE: TEXEL_SIZE / texelSize } };
    return attacher(core, (await createComputePipeline(core, { shader })).hide(), texelSize);
  });
}
