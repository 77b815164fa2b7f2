// Makes a caller's inputs ready to read.
import { Image } from '../index.js';
import { hasWaitingCalls, inTurn } from './call-order.js';
import { decode } from './decode.js';
import { DeviceCache } from './device-cache.js';
import { copyOfImage, readableAs } from './images.js';
import { encodedInput, isEncoded, type Opened, openInMemory, type SourceData } from './input.js';
import type { Settings } from './options.js';
import type { Step } from './steps/step.js';

function awaitsWrite(input: unknown): input is Image {
  return input instanceof Image && hasWaitingCalls(input);
}

function asPremultiplied({ source, layout }: Opened): Opened {
  return {
    source: { ...source, layout: { ...source.layout, premultiplied: true } },
    layout: { ...layout, premultiplied: true },
  };
}

/**
 * Calls `use` with the inputs as they are now, in call order. `inputs` is keyed by the names that errors give them.
 *
 * `use` is called at once unless an input is a file, or an image that an earlier filter has yet to write; the others
 * are then copied. Only a few files at a time are between decoding and the end of `use`, so that memory stays flat.
 */
export async function withInputs<T>(
  settings: Settings,
  inputs: Readonly<Record<string, unknown>>,
  use: (opened: Opened[]) => Promise<T>,
  steps: readonly Step[] = [],
): Promise<T> {
  const { gpu, maxPixels, premultiplied, shrinkOnLoad } = settings;
  const hasFile = Object.values(inputs).some(isEncoded);
  const waits = hasFile || Object.values(inputs).some(awaitsWrite);
  const copies: Image[] = [];
  const copying: Promise<void>[] = [];
  const snapshot = (source: SourceData): void => {
    const { data } = source;
    source.snapshot = undefined;
    if (data instanceof Image) copies.push((source.data = copyOfImage(gpu, data)));
    else source.data = new Uint8Array(data);
  };
  try {
    const openers = Object.entries(inputs).map(([path, input]): (() => Opened | Promise<Opened>) => {
      if (isEncoded(input)) {
        const encoded = encodedInput(input, path);
        return () => decode(encoded, { maxPixels, shrinkOnLoad, steps }, path);
      }
      const given = openInMemory(input, maxPixels, path);
      const opened = premultiplied ? asPremultiplied(given) : given;
      const { source } = opened;
      source.snapshot = () => snapshot(source);
      if (awaitsWrite(input)) copying.push(inTurn(gpu, input, () => snapshot(source)));
      else if (waits || (input instanceof Image && !readableAs(input))) snapshot(source);
      return () => opened;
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
