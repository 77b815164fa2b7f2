// Binds a pass's attachments as inputs, and puts a barrier between two draws where one writes what the other reads.
import { checkRule } from '../base/check.js';
import * as vk from '../binding/vk.js';
import {
  type GraphicsPipeline,
  type ImageView,
  type PassControl,
  type PassHooks,
  writesDepthOrStencil,
} from '../core/index.js';
import type { InputAttachment, LocalInput } from './types.js';

/** In a mask of attachments, this bit is the depth and stencil, and those above it are the colour targets. */
const DEPTH_STENCIL_BIT = 1;
const STAGES =
  vk.PIPELINE_STAGE_EARLY_FRAGMENT_TESTS_BIT |
  vk.PIPELINE_STAGE_FRAGMENT_SHADER_BIT |
  vk.PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT |
  vk.PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
const WRITES = vk.ACCESS_COLOR_ATTACHMENT_WRITE_BIT | vk.ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT;
/** By region, so a tiler stays within its tile. */
const BARRIER = {
  srcStageMask: STAGES,
  dstStageMask: STAGES,
  dependencyFlags: vk.DEPENDENCY_BY_REGION_BIT,
  pMemoryBarriers: [{ srcAccessMask: WRITES, dstAccessMask: WRITES | vk.ACCESS_INPUT_ATTACHMENT_READ_BIT }],
};

function bitOf(source: InputAttachment): number {
  return typeof source === 'number' ? 2 << source : DEPTH_STENCIL_BIT;
}

function writtenBy({ state: { info } }: GraphicsPipeline): number {
  return (info.pColorBlendState?.pAttachments ?? []).reduce(
    (bits, { colorWriteMask }, i) => (colorWriteMask ? bits | bitOf(i) : bits),
    writesDepthOrStencil(info.pDepthStencilState) ? DEPTH_STENCIL_BIT : 0,
  );
}

export class LocalReads implements PassHooks {
  /** The attachments that have been written, and read, since the last barrier. Clearing counts as writing. */
  #written = ~0;
  #read = 0;

  constructor(
    private readonly control: PassControl,
    private readonly inputsOf: WeakMap<GraphicsPipeline, readonly LocalInput[]>,
  ) {}

  beforeDraw(pipeline: GraphicsPipeline): void {
    for (const { name, sources } of this.inputsOf.get(pipeline) ?? [])
      this.control.bind({ [name]: sources.map((source) => this.#viewOf(source)) });
  }

  /** Returns true if the pipeline reads what it writes, since each of its draws then needs a barrier. */
  insidePass(pipeline: GraphicsPipeline): boolean {
    const inputs = this.inputsOf.get(pipeline);
    if (!inputs && this.#written === ~0 && this.#read === 0) return false;
    const reads = (inputs ?? [])
      .flatMap(({ sources }) => sources)
      .reduce<number>((bits, each) => bits | bitOf(each), 0);
    const writes = writtenBy(pipeline);
    if (reads & this.#written || writes & this.#read) {
      const perView = this.control.targets.viewCount > 1 ? vk.DEPENDENCY_VIEW_LOCAL_BIT : 0;
      this.control.call('vkCmdPipelineBarrier', { ...BARRIER, dependencyFlags: BARRIER.dependencyFlags | perView });
      this.#written = this.#read = 0;
    }
    this.#written |= writes;
    this.#read |= reads;
    return (reads & writes) !== 0;
  }

  #viewOf(source: InputAttachment): ImageView {
    // A pass's slots are its colour targets, then depth, then stencil.
    const slot = typeof source === 'number' ? source : source === 'depth' ? -2 : -1;
    // The pipeline has this target, and so has any pass that it fits.
    const { image, range } = this.control.targets.slots.at(slot)?.view as ImageView;
    checkRule(
      image.dimension !== '3d' && image.dimension !== '1d',
      'inputAttachments',
      () => `${image.description} is ${image.dimension}, so it cannot be read as one`,
    );
    if (typeof source === 'number') return image.ownView(range);
    return image.ownView({
      ...range,
      aspectMask: source === 'depth' ? vk.IMAGE_ASPECT_DEPTH_BIT : vk.IMAGE_ASPECT_STENCIL_BIT,
    });
  }
}
