// Push constants: one block for all of a pipeline's stages, and the values that a pass or a dispatch has given it.
import { type Bytes, bytesOf, isBytes } from '../../base/bytes.js';
import { checkEnumerable, expected } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import { Op, type Stream } from '../../binding/index.js';
import type { StructMember, StructType } from '../../shader/index.js';
import { type AddressOf, BlockMemory, type BlockValues, type Pack, planValue } from '../format/block-plan.js';
import { type Mismatch, unknownMember } from '../format/mismatch.js';

/** Members by name, or the block's raw bytes from offset 0. */
export type PushValues = BlockValues | Bytes;

const UNSET = 0;
const RAW = 1;
// Members with the same name, place and type have the same tag, whatever their pipeline, and so keep their values.
const tags = new Map<string, number>();

interface PushMember extends StructMember {
  readonly pack: Pack;
  readonly tag: number;
  readonly firstWord: number;
  readonly endWord: number;
  used: boolean;
  /** Another stage's member of the same name, at another offset. */
  twin: PushMember | undefined;
}

export class PushBlock {
  readonly members: PushMember[] = [];
  readonly #byName = new Map<string, PushMember>();
  /** What was found at each position last time: callers tend to repeat the shape of their object. */
  readonly #recent: { name: string; member: PushMember }[] = [];
  readonly wordCount: number;

  constructor(blocks: readonly StructType[]) {
    this.wordCount = Math.ceil(Math.max(0, ...blocks.map(({ size }) => size)) / 4);
    for (const member of blocks.flatMap(({ members }) => members)) {
      const { name, offset, size, type, used } = member;
      const key = JSON.stringify([name, offset, type]);
      const tag = tags.get(key) ?? tags.size + 2;
      tags.set(key, tag);
      const same = this.members.find((each) => each.tag === tag);
      if (same) {
        same.used ||= used;
        continue;
      }
      // A word that small members share belongs to the first of them.
      const [firstWord, endWord] = [Math.ceil(offset / 4), Math.ceil((offset + size) / 4)];
      const added = {
        name,
        offset,
        size,
        type,
        pack: planValue(type),
        tag,
        firstWord,
        endWord,
        used,
        twin: this.#byName.get(name),
      };
      this.members.push(added);
      this.#byName.set(name, added);
    }
  }

  find(name: string, position: number): PushMember {
    const recent = this.#recent;
    return position < recent.length && recent[position].name === name
      ? recent[position].member
      : this.#look(name, position);
  }

  #look(name: string, position: number): PushMember {
    const member = this.#byName.get(name);
    if (!member) throw unknownMember(this.#byName.keys(), name).toError('push');
    this.#recent[position] = { name, member };
    return member;
  }
}

function refusal(block: PushBlock | undefined, values: unknown): ValidationError {
  if (!block) return new ValidationError('push', 'set a pipeline first');
  if (block.wordCount === 0) return new ValidationError('push', "the pipeline's shaders use no push constants");
  return expected('push', 'an object or raw bytes', values);
}

export class PushState {
  /** Whether the GPU's copy is out of date. */
  dirty = false;
  #block: PushBlock | undefined;
  /** Whether it is still to be checked that the values cover the block. */
  #unchecked = true;
  readonly #words: Uint32Array;
  readonly #memory: BlockMemory;
  /** For each word, the tag of the member that last filled it. */
  readonly #tagOfWord: Int32Array;
  /** The words of the largest block since `reset`. */
  #wordsInUse = 0;

  constructor(maxBytes: number, addressOf: AddressOf) {
    const buffer = new ArrayBuffer(maxBytes);
    this.#words = new Uint32Array(buffer);
    this.#memory = new BlockMemory(buffer, addressOf);
    this.#tagOfWord = new Int32Array(maxBytes / 4);
  }

  reset(): void {
    this.#block = undefined;
    for (let word = 0; word < this.#wordsInUse; word++) this.#tagOfWord[word] = UNSET;
    this.#wordsInUse = 0;
  }

  use(block: PushBlock): void {
    this.#block = block;
    this.#wordsInUse = Math.max(this.#wordsInUse, block.wordCount);
    this.#unchecked = true;
    this.dirty = block.wordCount > 0;
  }

  set(values: PushValues): void {
    const block = this.#block;
    if (block === undefined || block.wordCount === 0 || typeof values !== 'object' || (values as unknown) === null) {
      throw refusal(block, values);
    }
    this.dirty = true;
    if (ArrayBuffer.isView(values)) this.#setRaw(block, values);
    else if (this.#setMembers(block, values as BlockValues) === 0 && isBytes(values)) this.#setRaw(block, values);
    else checkEnumerable(values, 'push');
  }

  /** Returns how many members were given. */
  #setMembers(block: PushBlock, values: BlockValues): number {
    let position = 0;
    for (const name in values) {
      for (let target: PushMember | undefined = block.find(name, position++); target; target = target.twin) {
        const problem = target.pack(this.#memory, target.offset, values[name]);
        if (problem) throw this.#fail(target, problem);
        this.#tag(target.firstWord, target.endWord, target.tag);
      }
    }
    return position;
  }

  /** Marks the member as unset, since part of it may have been overwritten. */
  #fail({ name, firstWord, endWord }: PushMember, problem: Mismatch): ValidationError {
    this.#tag(firstWord, endWord, UNSET);
    this.#unchecked = true;
    return problem.toError(`push.${name}`);
  }

  #setRaw({ wordCount }: PushBlock, values: Bytes): void {
    const size = values instanceof Float32Array ? values.length * 4 : values.byteLength;
    if (size === 0 || size % 4 !== 0 || size > wordCount * 4) {
      throw expected('push', `whole 32-bit words, at most the block's ${wordCount * 4} bytes`, values);
    }
    // A view of the same type spares making one of the caller's.
    if (values instanceof Float32Array) this.#memory.floats.set(values);
    else if (values instanceof Uint32Array) this.#words.set(values);
    else this.#memory.bytes.set(bytesOf(values, 'push'));
    this.#tag(0, size / 4, RAW);
  }

  #tag(firstWord: number, endWord: number, tag: number): void {
    const tagOfWord = this.#tagOfWord;
    for (let word = firstWord; word < endWord; word++) tagOfWord[word] = tag;
  }

  /** Throws unless every member that the shaders read has a value. */
  check(): void {
    const { members } = this.#block as PushBlock;
    for (const { name, used, tag, firstWord, endWord } of members) {
      for (let word = firstWord; used && word < endWord; word++) {
        const found = this.#tagOfWord[word];
        if (found === tag || found === RAW) continue;
        const other = members.find((each) => each.tag === found);
        const problem = other
          ? `it shares its bytes with '${other.name}' of another stage; give the stages' members different offsets`
          : 'the shader reads it, but it has not been pushed';
        throw new ValidationError(`push.${name}`, problem);
      }
    }
    this.#unchecked = false;
  }

  record(stream: Stream): void {
    if (this.#unchecked) this.check();
    const { wordCount } = this.#block as PushBlock;
    const at = stream.op(Op.Push, 1 + wordCount);
    const target = stream.words;
    const source = this.#words;
    target[at] = wordCount;
    for (let word = 0; word < wordCount; word++) target[at + 1 + word] = source[word];
    this.dirty = false;
  }
}
