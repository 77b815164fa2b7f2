// A long command list, recorded into a command buffer of the driver's, which later submits run again as it is.
import { Stream, type Words } from '../../binding/index.js';
import * as vk from '../../binding/vk.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';
import type { SetSource } from '../bind/set-source.js';
import type { SetStore } from '../bind/set-store.js';
import { recordSetList } from '../bind/set-writes.js';
import { TableSet } from '../bind/table-set.js';
import type { Queue } from '../queue/queue.js';

export class Replica {
  readonly #tables: readonly TableSet[];
  /** The state of the descriptor sets at the last submit. A command buffer is good only for as long as that lasts. */
  #state = '';
  #recorded: { readonly pool: number; readonly commandBuffer: number } | undefined;

  constructor(
    private readonly device: VulkanDevice,
    private readonly queue: Queue,
    private readonly store: SetStore,
    private readonly commands: Words,
    private readonly sets: readonly SetSource[],
  ) {
    this.#tables = sets.filter((set) => set instanceof TableSet);
  }

  /**
   * Returns the command buffer for a submit, once the sets have stayed the same from one submit to the next. Until
   * then it returns undefined, as a replay on several threads is quicker than recording one that serves only once.
   */
  obtain(): number | undefined {
    if (this.#state !== this.#currentState()) {
      this.discard();
      return undefined;
    }
    this.#recorded ??= this.#record();
    for (const table of this.#tables) table.markUsed();
    return this.#recorded.commandBuffer;
  }

  /** To be called after a replay, which has had all the sets written. */
  noteReplay(): void {
    this.#state = this.#currentState();
  }

  discard(): void {
    if (this.#recorded) this.queue.retire([this.#recorded.commandBuffer, this.#recorded.pool], 0);
    this.#recorded = undefined;
  }

  #currentState(): string {
    return [this.store.generation, ...this.#tables.map(({ version }) => version)].join();
  }

  #record(): { pool: number; commandBuffer: number } {
    const { vulkan, queueFamily } = this.device;
    // The driver must have been given the sets' contents, which may still be waiting in the open batch.
    this.queue.flush();
    const setList = new Stream();
    recordSetList(setList, this.store.handlesOf(this.sets));
    const pool = vulkan.call('vkCreateCommandPool', { pCreateInfo: { queueFamilyIndex: queueFamily } }).pCommandPool;
    const pAllocateInfo = { commandPool: pool, commandBufferCount: 1 };
    const [commandBuffer] = vulkan.call('vkAllocateCommandBuffers', { pAllocateInfo }).pCommandBuffers;
    vulkan.call('vkBeginCommandBuffer', {
      commandBuffer,
      pBeginInfo: { flags: vk.COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT },
    });
    vulkan.replay(commandBuffer, [setList, this.commands]);
    vulkan.call('vkEndCommandBuffer', { commandBuffer });
    return { pool, commandBuffer };
  }
}
