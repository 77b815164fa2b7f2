// Makes a caller's inputs ready to read.
import { Image } from '../index.js';
import { decode } from './decode.js';
import { DeviceCache } from './device-cache.js';
import type { Size, Source } from './graph.js';
import { copyOfImage, readableAs } from './images.js';
import { borrow, encodedInput, isEncoded, type Opened } from './input.js';
import type { Settings } from './options.js';

/**
 * Reads the inputs, which are keyed by their names in errors, as they are during this call. Without a file among them
 * it calls `use` at once. With one it waits for a slot, held until `use` settles, so that memory stays flat.
 */
export async function withInputs<T>(
  settings: Settings,
  inputs: Readonly<Record<string, unknown>>,
  use: (opened: Opened[]) => Promise<T>,
  shrinkTo?: (size: Size) => Size,
): Promise<T> {
  const { gpu, maxPixels, premultiplied } = settings;
  const waits = Object.values(inputs).some(isEncoded);
  const copies: Image[] = [];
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
        return () => decode(encoded, { maxPixels, shrinkTo }, path);
      }
      const given = borrow(input, maxPixels, path);
      const [read, layout] = [given.source, given].map((each) => ({ ...each.layout, premultiplied }));
      const source: Source = { ...given.source, layout: read, keep: () => own(source) };
      if (waits || (input instanceof Image && !readableAs(input))) own(source);
      return () => ({ source, layout, size: given.size });
    });
    if (!waits) return await use(openers.map((open) => open() as Opened));
    return await DeviceCache.of(gpu).fileSlots.run(async () =>
      use(await Promise.all(openers.map(async (open) => open()))),
    );
  } finally {
    for (const image of copies) image.dispose();
  }
}
