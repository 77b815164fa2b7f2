// Turns the values bound to a pipeline's inputs into descriptor sets. A recording checks and writes each combination
// of resources once; using it again costs one look-up for each resource.
import { bytesOf } from '../base/bytes.js';
import { quoteAll } from '../base/check.js';
import { ValidationError } from '../base/errors.js';
import { Op, Stream } from '../binding/index.js';
import * as vk from '../binding/vk.js';
import type { BindingUse, StructType } from '../shader/index.js';
import { checkBufferRange, checkSampling, toDescriptor, wrongKind } from './descriptor-rules.js';
import { type Bound, type Descriptor, toBoundList } from './descriptor.js';
import type { HostRange } from './host-memory.js';
import type { ImageView } from './image-view.js';
import { packBlock } from './pack.js';
import type { Split } from './parts.js';
import { type PipelineLayout, type SetLayout, type Slot, slotKey } from './pipeline-layout.js';
import type { Recording } from './recording.js';
import type { Resource } from './resource.js';
import type { Sampler } from './sampler.js';

/** The value of each of a layout's inputs. */
export type InputValues = (readonly Bound[] | undefined)[];

export interface ResourceUse {
  readonly resource: Resource;
  readonly write: boolean;
  readonly view: ImageView | undefined;
  readonly path: string;
}

export interface WrittenSets {
  /** The number by which the replay knows the first set; the others follow. */
  readonly firstSet: number;
  readonly uses: ResourceUse[];
  readonly results: HostRange[];
}

/** A node of a tree that is keyed on a sequence of values. Most have one child, which needs no map. */
class Branch {
  sets: WrittenSets | undefined;
  #firstKey: unknown;
  #first: Branch | undefined;
  #others: Map<unknown, Branch> | undefined;

  child(key: unknown): Branch {
    if (this.#first === undefined) {
      this.#firstKey = key;
      return (this.#first = new Branch());
    }
    if (key === this.#firstKey) return this.#first;
    let child = (this.#others ??= new Map<unknown, Branch>()).get(key);
    if (!child) this.#others.set(key, (child = new Branch()));
    return child;
  }
}

const DESCRIPTOR_WORDS = 10;

export function unknownBinding(name: string, layouts: Iterable<PipelineLayout>): ValidationError {
  const known = new Set([...layouts].flatMap(({ inputs }) => inputs.map(({ names, key }) => names.at(0) ?? key)));
  return new ValidationError(
    `bind.${name}`,
    `the shaders have no such binding; they have ${quoteAll(known) || 'none'}`,
  );
}

export class DescriptorSets {
  readonly writes = new Stream();
  #root = new Branch();
  #count = 0;
  /** How many have been written or given offsets, since the recording or its last batch began. */
  used = 0;

  constructor(private readonly recording: Recording) {}

  get fillBatch(): boolean {
    return this.used >= this.recording.core.quirks.setsPerBatch;
  }

  forget(): void {
    this.#root = new Branch();
  }

  endBatch(): Split['batch'] {
    const batch = { setWrites: this.writes.end, sets: this.used };
    this.forget();
    this.used = 0;
    return batch;
  }

  clear(): void {
    this.forget();
    this.writes.clear();
    this.used = this.#count = 0;
  }

  resolve(layout: PipelineLayout, values: InputValues): WrittenSets {
    let branch = this.#root.child(layout);
    for (let i = 0; i < layout.inputs.length; i++) {
      const slot = layout.inputs[i];
      const list = values[i];
      if (list?.length !== slot.count) throw wrongCount(slot, list);
      for (const bound of list) {
        if (bound.data) this.#pack(bound, slot);
        branch = branch.child(bound.resource ?? bound.chunk);
        if (!slot.block) branch = branch.child(bound.sampler);
        else if (!slot.dynamic) branch = branch.child(bound.offset).child(bound.size);
        else if (bound.size > 0) checkBufferRange(this.recording.core, bound, slot, slot.path);
      }
    }
    return (branch.sets ??= this.#write(layout, values));
  }

  bind(layout: PipelineLayout, { firstSet }: WrittenSets, values: InputValues): void {
    const { stream } = this.recording;
    for (let i = 0; i < layout.sets.length; i++) {
      const { index, dynamicInputs } = layout.sets[i];
      const at = stream.op(Op.BindSet, 3 + dynamicInputs.length);
      const { words } = stream;
      if (dynamicInputs.length > 0) this.used++;
      words[at] = index;
      words[at + 1] = firstSet + i;
      words[at + 2] = dynamicInputs.length;
      for (let j = 0; j < dynamicInputs.length; j++)
        words[at + 3 + j] = (values[dynamicInputs[j]] as Bound[])[0].offset;
    }
  }

  #pack(bound: Bound, slot: Slot): void {
    const { data } = bound;
    const result = slot.written && data instanceof Uint8Array && this.recording.core.transfers.host.bindable(data);
    if (!data || !slot.block) throw wrongKind(bound, slot, slot.path);
    if (slot.written && !result) {
      const problem =
        'the shader writes to it, so bind a buffer or, in a dispatch, memory for which gpu.isDirect() holds';
      throw new ValidationError(slot.path, problem);
    }
    if (bound.packedFor === slot.block) return;
    const bytes = data instanceof Uint8Array ? bytesOf(data, slot.path) : packBlock(slot.block, data, slot.path);
    if (result) bound.result = result;
    else this.recording.checkNotResult(bytes, slot.path);
    bound.chunk = result ? result.slab : this.recording.stageData(bytes);
    bound.offset = result ? result.start : this.recording.stagedOffset;
    bound.size = bytes.length;
    bound.packedFor = slot.block;
  }

  #describe(list: readonly Bound[], slot: Slot): Descriptor[] {
    return list.map((bound, i) => {
      if (bound.data) this.#pack(bound, slot);
      return toDescriptor(this.recording.core, bound, slot, slot.length ? `${slot.path}[${i}]` : slot.path);
    });
  }

  #write(layout: PipelineLayout, values: InputValues): WrittenSets {
    const { inputs, inputByKey, derived } = layout;
    const given = inputs.map((slot, i) => this.#describe(values[i] as Bound[], slot));
    const bound = (key: string): Descriptor[] => given[inputByKey.get(key) ?? -1] ?? [];
    const nameOf = (key: string): string => inputs[inputByKey.get(key) ?? -1]?.path ?? key;
    for (const check of layout.checks) check(bound, nameOf);
    const reached = (use: BindingUse): Descriptor[] =>
      use.index === undefined ? bound(slotKey(use)) : bound(slotKey(use)).slice(use.index, use.index + 1);
    for (const use of layout.samplings) {
      const combined = slotKey(use.image) === slotKey(use.sampler);
      const path = nameOf(slotKey(use.sampler));
      for (const image of reached(use.image)) {
        for (const { sampler } of combined ? [image] : reached(use.sampler)) {
          checkSampling(image.view as ImageView, sampler as Sampler, use, path);
        }
      }
    }
    const descriptorsOf = (slot: Slot): Descriptor[] => {
      const derive = derived.get(slot.key);
      return derive ? this.#describe(toBoundList(this.recording.core, derive(bound), slot.key), slot) : bound(slot.key);
    };
    const contents = layout.sets.map(({ bindings }) => bindings.map(descriptorsOf));
    for (const { view } of given.flat()) if (view) this.recording.keep(view);
    const written = { firstSet: this.#count, uses: [], results: [] };
    layout.sets.forEach((set, i) => {
      this.#recordSet(set, contents[i], written);
    });
    return written;
  }

  #recordSet({ handle, bindings }: SetLayout, contents: readonly Descriptor[][], { uses, results }: WrittenSets): void {
    const { recording, writes: stream } = this;
    const count = contents.reduce((sum, { length }) => sum + length, 0);
    let at = stream.op(Op.WriteSet, 3 + count * DESCRIPTOR_WORDS);
    const { words } = stream;
    this.used++;
    words[at++] = this.#count++;
    words[at++] = handle;
    words[at++] = count;
    bindings.forEach((slot, i) => {
      contents[i].forEach(({ view, sampler, buffer, bound }, element) => {
        words[at] = slot.binding;
        words[at + 1] = element;
        words[at + 2] = slot.type;
        words[at + 3] = sampler?.handle ?? 0;
        words[at + 4] = view?.handle ?? 0;
        words[at + 5] = buffer?.handle ?? bound.chunk?.handle ?? 0;
        stream.setSize(at + 6, slot.type === vk.DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ? 0 : bound.offset);
        stream.setSize(at + 8, slot.kind === 'uniform-buffer' ? (slot.block as StructType).size : bound.size);
        at += DESCRIPTOR_WORDS;
        if (sampler) recording.keep(sampler);
        if (view) recording.keep(view);
        if (bound.result) results.push(bound.result);
        const resource = buffer ?? view?.image;
        if (resource) uses.push({ resource, write: slot.written, view, path: slot.path });
      });
    });
  }
}

function wrongCount({ path, count, kind }: Slot, list: readonly Bound[] | undefined): ValidationError {
  if (!list)
    return new ValidationError(path, `the shader uses this ${kind.replaceAll('-', ' ')}, but nothing is bound to it`);
  return new ValidationError(
    path,
    `expected ${count === 1 ? 'one value' : `an array of ${count}`}, received ${list.length}`,
  );
}
