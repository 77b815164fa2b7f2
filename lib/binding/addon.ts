// The addon's exports, typed. Handles are integers in the owning `Vulkan` object's table, and 0 is null.
import { ValidationError, VulkanError } from '../base/errors.js';
import { loadAddon } from '../runtime/index.js';
import type { Commands, OpaquePointer, VkImageCreateInfo } from './generated/types.js';
import type { Words } from './stream.js';

/** A struct as the driver filled it: whole, with enums and flags as numbers, and its chain's fields beside its own. */
export type Returned<T> = [Extract<T, number | bigint>] extends [never]
  ? T extends Uint8Array | string | boolean
    ? T
    : T extends readonly (infer Element)[]
      ? readonly Returned<Element>[]
      : { readonly [Key in keyof T as Exclude<Key, 'pNext'>]-?: Returned<NonNullable<T[Key]>> }
  : Extract<T, number | bigint>;

/** A message from Khronos' validation layer. */
export interface ValidationMessage {
  readonly severity: 'error' | 'warning';
  /** Usually the VUID. */
  readonly id: string;
  readonly text: string;
}

/** Which memory to allocate. Host-visible memory is mapped. */
export interface MemoryRequest {
  /** `VkMemoryPropertyFlags`. */
  readonly required: number;
  readonly preferred: number;
  /** Fails, rather than go past the heap's budget. */
  readonly withinBudget: boolean;
  /** Gives an image an allocation of its own where the driver merely prefers that. */
  readonly dedicatedIfPreferred: boolean;
}

/** One instance and at most one device. Commands leave out the instance, device or command buffer that they take. */
export interface Vulkan {
  call<Name extends keyof Commands>(name: Name, args: Commands[Name]['args']): Returned<Commands[Name]['outputs']>;
  callAsync<Name extends keyof Commands>(
    name: Name,
    args: Commands[Name]['args'],
  ): Promise<Returned<Commands[Name]['outputs']>>;
  /** The fields that send a debug messenger's output to `takeMessages`. */
  messageSink(): { pfnUserCallback: OpaquePointer; pUserData: OpaquePointer };
  takeMessages(): ValidationMessage[];
  /** Sets up the allocator and the queue, after `vkCreateDevice`. */
  start(options: {
    adapter: number;
    queueFamily: number;
    /** The layout that every image stays in. */
    imageLayout: number;
    /** Whether `copyIn` writes past the processor's caches, which helps unless the processor itself reads the copy. */
    uploadsBypassCache: boolean;
    memoryBudget: boolean;
    deviceAddress: boolean;
  }): void;
  createBuffer(size: number, usage: number, memory: MemoryRequest): number;
  /** `fields` are those of `VkImageCreateInfo` from `flags` to `usage`; `chain` gives its `pNext`. */
  createImage(fields: Uint32Array, chain: VkImageCreateInfo | undefined, memory: MemoryRequest): number;
  /** A buffer over imported host pages, which `lend` can share with JavaScript. */
  createHostBuffer(size: number, usage: number, memory: MemoryRequest): number;
  /** A mapped buffer's own memory, not to be touched once it is destroyed. Undefined where the runtime forbids that. */
  map(mappedBuffer: number, size: number): ArrayBuffer | undefined;
  /** How many descriptor sets all the devices of the process hold. */
  countDescriptorSets(): number;
  /** The pages stay alive for as long as the result does. Undefined where external buffers are forbidden. */
  lend(hostBuffer: number, offset: number, size: number, ticket: number): ArrayBuffer | undefined;
  /** The tickets of the lent buffers that have been collected since the last call. */
  takeReturns(): number[];
  copyIn(mappedBuffer: number, offset: number, source: Uint8Array): void;
  copyOut(mappedBuffer: number, offset: number, target: Uint8Array): void;
  setLabel(handle: number, label: string): void;
  destroy(handle: number): void;
  /**
   * Sends one batch; their serials count from 1. Each of `segments` may be replayed on a thread of its own, so it must
   * bind all its state, and write no descriptor set. Unless it is 0, `commandBuffer` runs after them.
   */
  submit(head: readonly Words[], segments: readonly Words[], commandBuffer: number): void;
  /** Records commands into a command buffer that has begun. */
  replay(commandBuffer: number, streams: readonly Words[]): void;
  completed(): number;
  /** Lets another thread that is ready run on this core. */
  yieldCore(): void;
  wait(serial: number): Promise<void>;
  waitSync(serial: number): void;
  /** Destroys everything, and gives the messages not yet taken. */
  close(): Promise<ValidationMessage[]>;
}

interface Addon {
  Vulkan: new (getInstanceProcAddr: OpaquePointer) => Vulkan;
  useErrors(vulkan: typeof VulkanError, validation: typeof ValidationError): void;
  loadLibrary(path: string): undefined;
  loadLibrary(path: string, symbol: string): OpaquePointer;
  setEnvironment(name: string, value: string): void;
  prepareForExit(status: number): void;
}

let loaded: Addon | undefined;

export function addon(): Addon {
  if (loaded) return loaded;
  const exports = loadAddon() as Addon;
  exports.useErrors(VulkanError, ValidationError);
  process.on('exit', (status) => {
    // Loaded only now, as it would delay the driver's start.
    if (process.getBuiltinModule('node:worker_threads').isMainThread) exports.prepareForExit(status);
  });
  return (loaded = exports);
}
