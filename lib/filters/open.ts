// Makes a caller's inputs ready to read.
import { Image } from '../index.js';
import { hasWaitingCalls, inTurn } from './call-order.js';
import { decode } from './decode.js';
import { DeviceCache } from './device-cache.js';
import type { Source } from './graph.js';
import { copyOfImage, readableAs } from './images.js';
import { borrow, encodedInput, isEncoded, type Opened } from './input.js';
import type { Settings } from './options.js';
import type { Step } from './steps/step.js';

/**
 * Reads the inputs, which are keyed by their names in errors, as they are in call order. Where it can, it calls `use`
 * at once. A file waits for its turn, which lasts until `use` settles, so that memory stays flat.
 */
export async function withInputs<T>(
  settings: Settings,
  inputs: Readonly<Record<string, unknown>>,
  use: (opened: Opened[]) => Promise<T>,
  steps: readonly Step[] = [],
): Promise<T> {
  const { gpu, maxPixels, premultiplied, shrinkOnLoad } = settings;
  const isUnwritten = (input: unknown): input is Image => input instanceof Image && hasWaitingCalls(input);
  const hasFile = Object.values(inputs).some(isEncoded);
  const waits = hasFile || Object.values(inputs).some(isUnwritten);
  const copies: Image[] = [];
  const copying: Promise<void>[] = [];
  const own = (source: Source): void => {
    const { data } = source;
    source.keep = undefined;
    if (data instanceof Image) copies.push((source.data = copyOfImage(gpu, data)));
    else source.data = new Uint8Array(data);
  };
  try {
    const openers = Object.entries(inputs).map(([path, input]): (() => Opened | Promise<Opened>) => {
      if (isEncoded(input)) {
        const encoded = encodedInput(input, path);
        return () => decode(encoded, { maxPixels, shrinkOnLoad, steps }, path);
      }
      const given = borrow(input, maxPixels, path);
      const [read, layout] = [given.source, given].map((each) => ({ ...each.layout, premultiplied }));
      const source: Source = { ...given.source, layout: read, keep: () => own(source) };
      if (isUnwritten(input)) copying.push(inTurn(gpu, input, () => own(source)));
      else if (waits || (input instanceof Image && !readableAs(input))) own(source);
      return () => ({ source, layout });
    });
    if (!waits) return await use(openers.map((open) => open() as Opened));
    await Promise.all(copying);
    const start = async (): Promise<T> => use(await Promise.all(openers.map(async (open) => open())));
    return await (hasFile ? DeviceCache.of(gpu).limitFiles(start) : start());
  } finally {
    if (copying.length > 0) await Promise.allSettled(copying);
    for (const image of copies) image.dispose();
  }
}
