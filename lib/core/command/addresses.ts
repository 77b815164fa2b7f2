// Buffers that shaders reach by address.
//
// Barriers do not depend on the caller's word: a shader that follows addresses counts as using `UseLog.reachable`, which
// contains every buffer whose address has been taken. Naming a buffer has it checked, and kept by a command list.
import { checkArray } from '../../base/check.js';
import { ValidationError } from '../../base/errors.js';
import type { PipelineLayout } from '../pipeline/pipeline-layout.js';
import { Buffer } from '../resource/buffer.js';
import { checkResource } from '../resource/resource.js';
import type { Recording } from './recording.js';

/** The option of every command that runs shaders. */
export interface UsesBuffers {
  /** The buffers that the shaders reach through addresses that are stored in other buffers, or given as bigints. */
  uses?: readonly Buffer[];
}

const MAX_USES = 1 << 20;

export function keepUsedBuffers(recording: Recording, uses: UsesBuffers['uses']): void {
  if (uses === undefined) return;
  checkArray(uses, 'uses', 0, MAX_USES).forEach((buffer, i) => {
    recording.keep(checkResource(buffer, Buffer, recording.lifetimes, `uses[${i}]`));
  });
}

export function checkHasAddresses({ uses }: Recording, { addressAccess }: PipelineLayout): void {
  if (addressAccess === 'none' || uses.hasAddresses) return;
  const remedy = 'give a buffer to a pointer member, or store `buffer.address`';
  throw new ValidationError('pipeline', `its shaders follow addresses, but no buffer has given its address; ${remedy}`);
}

export function declareAddressUse({ uses }: Recording, { addressAccess }: PipelineLayout): void {
  if (addressAccess !== 'none') uses.use(uses.reachable, addressAccess === 'write');
}
