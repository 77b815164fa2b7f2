// Hazards inside one render pass, where Vulkan has no barrier. A draw that samples its own target is refused, and one
// that depends on an earlier draw's stores has the pass end and begin again.
import { ValidationError } from '../../base/errors.js';
import { TableSet } from '../bind/table-set.js';
import { declareAddressUse } from '../command/addresses.js';
import type { Recording } from '../command/recording.js';
import type { PipelineLayout } from '../pipeline/pipeline-layout.js';
import type { Claim } from '../queue/lifetimes.js';
import type { Tracked } from '../queue/tracked.js';
import type { ImageView } from '../resource/image.js';
import { CLAIM } from '../resource/resource.js';
import { rangesOverlap, type ViewRange } from '../resource/view-range.js';
import type { RenderTargets } from './attachments.js';

export class PassHazards {
  /** Whether a shader has stored to a resource since Vulkan's pass last began. */
  shadersWrote = false;
  /** Whether one has used a table or an address since then, and so may have touched anything. */
  #reachedAnything = false;
  /** The images that extensions have the pass read. */
  readonly #extraReads: Claim[] = [];

  constructor(
    private readonly recording: Recording,
    private readonly targets: RenderTargets,
  ) {}

  /** To be called as Vulkan's pass begins, in a new scope. */
  begin(): void {
    for (const claim of this.#extraReads) this.recording.uses.use(claim, false);
    this.shadersWrote = this.#reachedAnything = false;
  }

  /** Has every later scope of the pass declare that it reads this view. */
  addRead(view: ImageView, path: string): void {
    const image = view.image[CLAIM];
    this.#checkNoFeedback(image, view.range, path);
    if (!this.#extraReads.includes(image)) this.#extraReads.push(image);
  }

  declareAddresses(layout: PipelineLayout): void {
    declareAddressUse(this.recording, layout);
    this.#reachedAnything ||= layout.addressAccess !== 'none';
  }

  /** `suspects` has a bit for each of the bound sets to look at. */
  checkSets(suspects: number): void {
    const { uses, graphics } = this.recording;
    const sources = graphics.binder.sets.filter((_, i) => suspects & (1 << i));
    try {
      for (const source of sources) {
        this.#reachedAnything ||= source instanceof TableSet;
        for (const { tracked, range, path } of source.uses) {
          if (range !== undefined && tracked.writeScope === uses.scope) this.#checkNoFeedback(tracked, range, path);
        }
      }
    } catch (error) {
      // So that the next draw meets the same refusal.
      for (const source of sources) source.scope = 0;
      graphics.binder.bindAgain();
      throw error;
    }
  }

  /** Whether the next draw needs a barrier. `buffers` hold its vertices, its indices and its arguments. */
  dependsOnEarlierDraw(layout: PipelineLayout, buffers: readonly Claim[]): boolean {
    const { uses, device, graphics } = this.recording;
    if (this.shadersWrote && device.quirks.dropsCoveredStores) return true;
    if (layout.addressAccess !== 'none' || this.#reachedAnything) return true;
    const setsConflict = graphics.binder.sets.slice(0, layout.sets.length).some((set) => {
      // A table may hold anything.
      if (set instanceof TableSet && (this.shadersWrote || set.uses[0].write)) return true;
      return set.uses.some(({ tracked, write }) => uses.conflictsInScope(tracked, write));
    });
    return setsConflict || [...buffers, ...this.#extraReads].some((claim) => uses.conflictsInScope(claim, false));
  }

  #checkNoFeedback(image: Tracked, range: ViewRange, path: string): void {
    const target = this.targets.written.find((view) => view.image[CLAIM] === image && rangesOverlap(view.range, range));
    if (!target) return;
    const problem = `${target.image.description} is also being rendered to; use a copy, or a view of another level or layer`;
    throw new ValidationError(path, problem);
  }
}
