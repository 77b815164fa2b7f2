// A long recording is split into parts, which the addon replays on several threads at once. Where a driver can take
// only so many descriptor sets, some splits end a batch too.
import type { Place, Stream, Words } from '../binding/index.js';

/** Some 3,000 draws, whose replay takes longer than waking a thread for them does. */
export const PART_WORDS = 1 << 15;

/** A place in a recording after which no command depends on the state that was bound before it. */
export interface Split extends Place {
  /** Where it ends a batch: the end of that batch's descriptor writes, and the number of sets that it uses. */
  readonly batch?: { readonly setWrites: Place; readonly sets: number };
}

export interface Streams {
  readonly stream: Stream;
  /** Apart from the commands, so that every part can use every set. */
  readonly setWrites: Stream;
  readonly splits: readonly Split[];
  /** The descriptor sets that the last batch uses. */
  readonly sets: number;
}

/** What one batch takes of a recording. */
export interface Portion {
  readonly setWrites: Words;
  readonly parts: readonly Words[];
  readonly sets: number;
}

export function portionsOf({ stream, setWrites, splits, sets }: Streams): Portion[] {
  if (splits.length === 0) return [{ setWrites, parts: [stream], sets }];
  const portions: Portion[] = [];
  const parts: Words[] = [];
  let written: Place | undefined;
  [...splits, { ...stream.end, batch: { setWrites: setWrites.end, sets } }].forEach((split, i) => {
    parts.push(stream.between(splits[i - 1], split));
    const { batch } = split;
    if (!batch) return;
    portions.push({ setWrites: setWrites.between(written, batch.setWrites), parts: parts.splice(0), sets: batch.sets });
    written = batch.setWrites;
  });
  return portions;
}
