// The KHR extension has no palettes: its attachment holds fragment sizes. So a dispatch (resolve.glsl) looks up each
// texel of the rate image in the palette, and writes a hidden attachment.
import { memoize } from '../../base/memoize.js';
import * as vk from '../../binding/vk.js';
import {
  checkViewRange,
  type ComputePipeline,
  type ExtensionHost,
  type Image,
  type ImageView,
} from '../../core/index.js';
import type { RatePass } from '../path.js';
import { TEXEL_SIZE } from '../rates.js';
import source from './resolve.glsl';
import { attachmentTexelSize } from './sizes.js';

const GROUP_SIZE = 8;

/**
 * Gives a pass the attachment for `rates` under a palette of `sizeCodes`, unless it already has it. With `sharesLayer`,
 * the attachment's only layer has to serve every layer that the pass draws to.
 */
export type Attach = (pass: RatePass, rates: ImageView, sizeCodes: readonly number[], sharesLayer: boolean) => void;

const attachmentsOf = memoize<ExtensionHost, Partial<Record<string, Image>>>(() => ({}));

/** Passes share attachments, and sizes go in powers of two, so that a device never holds more than a few. */
function attachmentFor(host: ExtensionHost, texels: number, layerCount: number): ImageView {
  const [side, layers] = [Math.max(GROUP_SIZE, texels), layerCount].map((count) => 2 ** Math.ceil(Math.log2(count)));
  const options = { width: side, height: side, layers, format: 'r8uint', usage: ['shading-rate', 'storage'] } as const;
  const image = (attachmentsOf(host)[`${side} ${layers}`] ??= host.createImage(options));
  return image.ownView(checkViewRange(image, { dimension: '2d-array' }));
}

function attacher(host: ExtensionHost, resolve: ComputePipeline, texelSize: number): Attach {
  const attached = new WeakMap<RatePass, string>();
  return (pass, rates, sizeCodes, sharesLayer) => {
    const { control } = pass;
    const drawnLayers = control.targets.viewCount || control.targets.layers;
    const sharedBy = sharesLayer ? Math.min(rates.range.layers, drawnLayers) : 1;
    // A draw of this very pass may have written the rates.
    const contents = `${sizeCodes.join()} ${sharedBy} ${control.versionOf(rates.image)}`;
    if (attached.get(pass) === contents) return;
    const texels = [control.targets.width, control.targets.height].map((pixels) => Math.ceil(pixels / texelSize));
    const isLayered = rates.range.layers > 1 && host.adapter.properties.layeredShadingRateAttachments;
    const layers = isLayered ? drawnLayers : 1;
    const attachment = attachmentFor(host, Math.max(...texels), layers);
    const groups = [...texels.map((count) => Math.ceil(count / GROUP_SIZE)), layers];
    // Vulkan cannot change an attachment inside a render pass, so the pass ends and begins again.
    control.restart(
      (cmd) => {
        cmd.dispatch(resolve, { groups, bind: { rates, attachment }, push: { sizeCodes, sharedBy } });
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

/** Compiles the kernel once for each device. */
export const loadAttacher = memoize(async (host: ExtensionHost): Promise<Attach> => {
  const texelSize = attachmentTexelSize(host.adapter) as number;
  const shader = { source, defines: { TEXELS_PER_RATE: TEXEL_SIZE / texelSize } };
  return attacher(host, await host.createComputePipeline({ shader }), texelSize);
});
