// Encodes `vkCmdBeginRendering`, in the words that native/replay.cpp reads.
import { type ChainedStruct, Op, type Stream } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import { viewMaskOf } from '../pipeline/multiview.js';
import type { RenderTargets } from './attachments.js';

const HEAD_WORDS = 7;
const ATTACHMENT_WORDS = 9;
/** Among an attachment's words, the one that holds its `VkAttachmentStoreOp`. */
const STORE_WORD = 4;

/** Changes a recorded pass, which starts at this index, so that it does not store the attachments to discard. */
export function dropStores({ words }: Stream, start: number, { slots }: RenderTargets): void {
  slots.forEach((target, i) => {
    if (target?.discard)
      words[start + HEAD_WORDS + i * ATTACHMENT_WORDS + STORE_WORD] = vk.ATTACHMENT_STORE_OP_DONT_CARE;
  });
}

/** A pass that has `restarted` keeps what it has drawn. Returns the index of the flags in the stream. */
export function recordBeginRendering(
  stream: Stream,
  flags: number,
  { width, height, layers, viewCount, slots, readOnly }: RenderTargets,
  restarted: boolean,
  pNext: readonly ChainedStruct[],
): number {
  const start = stream.op(Op.BeginRendering, HEAD_WORDS + slots.length * ATTACHMENT_WORDS);
  const { words, floats } = stream;
  const colorCount = slots.length - 2;
  let at = start;
  for (const word of [flags, width, height, layers, viewMaskOf(viewCount), colorCount, pNext.length])
    words[at++] = word;
  if (pNext.length > 0) stream.calls.push('vkCmdBeginRendering', { pRenderingInfo: { pNext } });
  slots.forEach((target, i) => {
    const averages = i < colorCount && target?.clearsAsFloat;
    const resolveMode = averages ? vk.RESOLVE_MODE_AVERAGE_BIT : vk.RESOLVE_MODE_SAMPLE_ZERO_BIT;
    const clear = restarted ? undefined : target?.clear;
    words[at++] = target?.view.handle ?? 0;
    words[at++] = target?.resolve ? resolveMode : vk.RESOLVE_MODE_NONE;
    words[at++] = target?.resolve?.handle ?? 0;
    words[at++] = clear ? vk.ATTACHMENT_LOAD_OP_CLEAR : vk.ATTACHMENT_LOAD_OP_LOAD;
    words[at++] = target?.view === readOnly ? vk.ATTACHMENT_STORE_OP_NONE : vk.ATTACHMENT_STORE_OP_STORE;
    for (let channel = 0; channel < 4; channel++)
      (target?.clearsAsFloat ? floats : words)[at++] = clear?.[channel] ?? 0;
  });
  return start;
}
