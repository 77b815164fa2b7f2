// The driver's compiled pipelines, kept on disk. Drivers trust this data, so a file carries a checksum, and it is
// replaced by a rename, so that processes which race leave one whole file. Failing to cache is never an error.
import { mkdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { clearTimeout, setTimeout } from 'node:timers';
import { MIB } from '../../base/bytes.js';
import type { VulkanDevice } from '../adapter/vulkan-device.js';

const SAVE_DELAY_MILLISECONDS = 1000;
// A cache that outgrows this starts again, which also sheds pipelines that nobody makes any more.
const MAX_BYTES = 16 * MIB;
// For a cache that is never saved.
const USES_PER_SIZE_CHECK = 256;
const CHECKSUM_BYTES = 4;

const unsaved = new Set<PipelineCache>();

function saveAll(): void {
  for (const cache of unsaved) void cache.save();
}

async function checksum(data: Uint8Array): Promise<Buffer> {
  const { crc32 } = await import('node:zlib');
  return Buffer.from(Uint32Array.of(crc32(data)).buffer);
}

interface Generation {
  readonly handle: Promise<number>;
  readonly users: Set<Promise<unknown>>;
}

export class PipelineCache {
  readonly #path: string | undefined;
  #current: Generation | undefined;
  #timer: NodeJS.Timeout | undefined;
  #saving: Promise<void> = Promise.resolve();
  #storedBytes = 0;
  #uses = 0;

  constructor(
    private readonly device: VulkanDevice,
    directory: string | undefined,
  ) {
    const { vendorId, driver, name } = device.adapter;
    const file = `${vendorId}-${name}-${driver}`.replace(/\W+/g, '-').slice(0, 200);
    this.#path = directory && join(directory, `${file}.bin`);
  }

  /** Runs `create` with the cache's handle, and saves soon after. */
  async use<T>(create: (cache: number) => Promise<T>): Promise<T> {
    const { handle, users } = (this.#current ??= this.#start(this.#load()));
    const job = handle.then(create);
    users.add(job);
    try {
      return await job;
    } finally {
      users.delete(job);
      if (this.#path !== undefined || ++this.#uses % USES_PER_SIZE_CHECK === 0) this.#scheduleSave();
    }
  }

  #start(data: Promise<Uint8Array | undefined>): Generation {
    const handle = data.then((pInitialData) => {
      this.#storedBytes = pInitialData?.length ?? 0;
      return this.device.vulkan.call('vkCreatePipelineCache', { pCreateInfo: { pInitialData } }).pPipelineCache;
    });
    return { handle, users: new Set() };
  }

  async #load(): Promise<Uint8Array | undefined> {
    const file = this.#path === undefined ? undefined : await readFile(this.#path).catch(() => undefined);
    if (!file || file.length <= CHECKSUM_BYTES) return undefined;
    const data = file.subarray(CHECKSUM_BYTES);
    return (await checksum(data)).equals(file.subarray(0, CHECKSUM_BYTES)) ? data : undefined;
  }

  #scheduleSave(): void {
    if (unsaved.has(this)) return;
    if (unsaved.size === 0) process.on('beforeExit', saveAll);
    unsaved.add(this);
    this.#timer = setTimeout(() => void this.save(), SAVE_DELAY_MILLISECONDS).unref();
  }

  /** Also waits for a save that is under way. */
  save(): Promise<void> {
    clearTimeout(this.#timer);
    if (unsaved.delete(this)) this.#saving = this.#saving.then(() => this.#store()).catch(() => undefined);
    if (unsaved.size === 0) process.off('beforeExit', saveAll);
    return this.#saving;
  }

  async #store(): Promise<void> {
    const { handle, users } = this.#current as Generation;
    const pipelineCache = await handle;
    const { pData } = await this.device.vulkan.callAsync('vkGetPipelineCacheData', { pipelineCache });
    if (pData.length > MAX_BYTES) {
      this.#current = this.#start(Promise.resolve(undefined));
      await Promise.allSettled(users);
      this.device.vulkan.destroy(pipelineCache);
      await this.#write([]);
    } else if (pData.length !== this.#storedBytes && this.#path !== undefined) {
      this.#storedBytes = pData.length;
      await this.#write([await checksum(pData), pData]);
    }
  }

  async #write(parts: readonly Uint8Array[]): Promise<void> {
    if (this.#path === undefined) return;
    const { replaceFile } = await import('../../base/files.js');
    await mkdir(dirname(this.#path), { recursive: true });
    await replaceFile(this.#path, Buffer.concat(parts));
  }
}
