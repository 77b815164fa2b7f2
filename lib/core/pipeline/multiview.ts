// The option `views`, which pipelines and passes share.
import { checkInteger } from '../../base/check.js';
import { UnsupportedError } from '../../base/errors.js';
import type { VkGraphicsPipelineCreateInfo } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { Shader } from '../../shader/index.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';

/** The `views` of a pipeline or a pass; 0 where it has none. */
export function checkViews({ adapter, quirks }: VulkanDevice, views: number | undefined): number {
  if (views === undefined) return 0;
  checkInteger(
    views,
    'views',
    1,
    Math.min(adapter.properties.maxMultiviewViewCount, 32),
    'VUID-VkRenderingInfo-viewMask-06128',
  );
  if (views === 1 || !quirks.clipsIntoFirstView) return views;
  throw new UnsupportedError(
    `${adapter.driver} draws a primitive that needs clipping into the first of several \`views\` only.`,
    'Run `npx scoria setup --software` for a newer driver, or draw each view in a pass of its own.',
  );
}

/** Refuses what lavapipe would draw into only the first of several views. */
export function checkReachesViews(
  { adapter, quirks }: VulkanDevice,
  shaders: readonly Shader[],
  { views, info }: { readonly views: number; readonly info: VkGraphicsPipelineCreateInfo },
): void {
  if (views < 2 || !quirks.cullsIntoFirstView) return;
  const culls = shaders.some(({ reflection }) => reflection.builtIns.has('CullDistance'));
  if (!culls && info.pRasterizationState?.polygonMode === vk.POLYGON_MODE_FILL) return;
  throw new UnsupportedError(
    `With ${culls ? 'gl_CullDistance' : "the polygon mode 'line'"}, ${adapter.driver} draws into the first of several \`views\` only.`,
    `Use ${culls ? 'gl_ClipDistance' : 'a topology of lines'}, or draw each view in a pass of its own.`,
  );
}

export function viewMaskOf(views: number): number {
  return 2 ** views - 1;
}
