import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Gives each test of the enclosing suite an empty folder, as `path`. */
export function useFolder() {
  const folder = { path: undefined };
  beforeEach(() => {
    folder.path = mkdtempSync(join(tmpdir(), 'scoria-test-'));
  });
  afterEach(() => rmSync(folder.path, { recursive: true, force: true }));
  return folder;
}
