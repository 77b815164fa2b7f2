// What buffers and images share, as the resources that have contents.
import { ValidationError } from '../../base/errors.js';
import type { ResourcePool } from '../memory/resource-pool.js';
import type { Transfers } from '../memory/transfers.js';
import type { Claim } from '../queue/lifetimes.js';
import type { Queue } from '../queue/queue.js';
import type { UseLog } from '../queue/use-log.js';
import type { ResourceContext } from './resource.js';

export interface StorageContext extends ResourceContext {
  readonly queue: Queue;
  readonly pool: ResourcePool;
  readonly transfers: Transfers;
  /** The uses of the callback that is recording, if one is. */
  readonly uses: UseLog;
}

/**
 * `write`, `read` and the like join the queue at once, and so run before all the commands of a callback that is still
 * recording. This throws if that would change a result.
 */
export function checkNotRecorded(
  uses: UseLog,
  claim: Claim,
  method: 'write' | 'read' | 'set' | 'update' | 'build',
  path: string,
): void {
  const writes = method !== 'read' && method !== 'build';
  if (!uses.conflictsInCallback(claim, writes)) return;
  const action = method === 'build' ? 'the build' : `${method}()`;
  const problem = `${action} would run before the commands that this callback has recorded with ${claim.description}`;
  const remedy = method === 'write' ? 'bind or push the values, or use another submit' : 'call it after the submit';
  throw new ValidationError(path, `${problem}; ${remedy}`);
}

/** Runs a write that may cover the whole of new memory, which then needs no clearing first. */
export function writeOver(claim: Claim, coversAll: boolean, write: () => void): void {
  const { initialize } = claim;
  if (coversAll) claim.initialize = undefined;
  try {
    write();
  } catch (error) {
    if (coversAll) initialize?.();
    throw error;
  }
}
