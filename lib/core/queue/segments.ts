// A long recording is split into segments, which the addon replays on several threads at once. Where a driver can
// take only so many descriptor sets at a time, some splits end a batch too.
import { type Place, type Words, wordsBetween } from '../../binding/index.js';

/** Some 3,000 simple draws, whose replay takes longer than waking a thread for them does. */
export const SEGMENT_WORDS = 1 << 15;

/** A place in a recording after which no command depends on the state that was bound before it. */
export interface Split extends Place {
  readonly endsBatch: boolean;
}

/** The segments of each batch. */
export function batchesOf(commands: Words, splits: readonly Split[]): Words[][] {
  if (splits.length === 0) return [[commands]];
  const batches: Words[][] = [[]];
  [...splits, { words: commands.length, calls: commands.calls.length, endsBatch: false }].forEach((split, i) => {
    batches[batches.length - 1].push(wordsBetween(commands, splits[i - 1], split));
    if (split.endsBatch) batches.push([]);
  });
  return batches;
}
