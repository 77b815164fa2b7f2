// A pass's part in discarding attachments. command/discards.ts describes the whole.
import { Op } from '../../binding/index.js';
import type { Recording } from '../command/recording.js';
import { Work } from '../queue/barriers.js';
import { WHOLE } from '../queue/tracked.js';
import type { ImageView } from '../resource/image.js';
import { CLAIM } from '../resource/resource.js';
import type { RenderTargets } from './attachments.js';
import { dropStores, recordBeginRendering } from './begin-rendering.js';

function isWholeImage({ image, range }: ImageView): boolean {
  return image.mipLevels === 1 && range.layers === image.layers * image.depth;
}

/** To be called just before the pass declares its use of `view`. */
export function noteIfOverwritten({ discards }: Recording, { slots }: RenderTargets, view: ImageView): void {
  const own = slots.filter((target) => target?.view === view || target?.resolve === view);
  if (isWholeImage(view) && own.every((target) => target?.resolve === view || target?.clear))
    discards.noteOverwrite(view.image[CLAIM]);
}

/**
 * Drops the stores of a pass that has ended, and records the clears that take their place. `starts` are where Vulkan's
 * last pass begins and resumes, which must all have the same operations.
 */
export function recordDiscards(recording: Recording, targets: RenderTargets, starts: readonly number[]): void {
  const { stream, uses, discards } = recording;
  for (const start of starts) dropStores(stream, start, targets);
  recording.beginScope(Work.Draw);
  for (const view of new Set(targets.slots.flatMap((target) => (target?.discard ? target.view : [])))) {
    // Unlike a clear command, a pass reaches the slices of a 3D image.
    const slots = targets.slots.map((each) =>
      each?.view === view ? { ...each, resolve: undefined, clear: [] } : undefined,
    );
    const skip = stream.op(Op.Skip, 1);
    stream.words[skip] = 0;
    recordBeginRendering(stream, 0, { ...targets, slots }, false, []);
    stream.op(Op.EndRendering, 0);
    if (isWholeImage(view)) discards.noteClear(view.image, skip, stream.length - skip - 1);
    uses.useRange(view.image[CLAIM], true, 0, WHOLE);
  }
}
