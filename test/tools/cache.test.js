import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { needLinux } from '../support/skip.js';

// Stands for a conda client: writes half of a package, waits while `hold` exists, and writes the rest.
const CLIENT = `#!/bin/sh
PATH=/usr/bin:/bin
while [ "$1" != --prefix ]; do shift; done
echo run >> "$XDG_CACHE_HOME/runs"
mkdir -p "$2" && touch "$2/first" "$XDG_CACHE_HOME/started"
[ -e "$XDG_CACHE_HOME/broken" ] && echo 'no network' >&2 && exit 1
while [ -e "$XDG_CACHE_HOME/hold" ]; do sleep 0.02; done
touch "$2/second"
`;

const FETCH = `
import { fetchByAnyRoute } from './lib/runtime/fetch/routes.ts';
import { TOOLCHAIN } from './tools/build/toolchain.ts';
console.log(await fetchByAnyRoute(TOOLCHAIN));`;

describe('the download cache', () => {
  let home;
  const file = (name) => join(home, name);
  const entries = () => readdirSync(file(`scoria/${process.arch}`));

  beforeEach(function () {
    home = mkdtempSync(join(tmpdir(), 'scoria cache '));
    needLinux(this);
    mkdirSync(file('bin'));
    writeFileSync(file('bin/micromamba'), CLIENT, { mode: 0o755 });
  });
  afterEach(() => rmSync(home, { recursive: true, force: true }));

  function startFetch() {
    const env = { PATH: file('bin'), XDG_CACHE_HOME: home };
    const child = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', FETCH], { env });
    const ended = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
    return { child, ended: ended.then(([[status], folder, errors]) => ({ status, folder: folder.trim(), errors })) };
  }

  /** Starts a fetch that stops half-way, until `hold` is removed. */
  async function startHeld() {
    writeFileSync(file('hold'), '');
    const run = startFetch();
    while (!existsSync(file('started'))) await sleep(10);
    return run;
  }

  it('fetches once for two set-ups at a time', async () => {
    const runs = [await startHeld(), startFetch()];
    await sleep(1000);
    rmSync(file('hold'));
    for (const { status, folder } of await Promise.all(runs.map((run) => run.ended))) {
      assert.equal(status, 0);
      assert.deepEqual(readdirSync(folder), ['first', 'second']);
    }
    assert.equal(readFileSync(file('runs'), 'utf8'), 'run\n');
  });

  for (const signal of ['SIGINT', 'SIGKILL']) {
    it(`is sound after a set-up ends with ${signal}`, async () => {
      const { child, ended } = await startHeld();
      child.kill(signal);
      await ended;
      rmSync(file('hold'));
      assert.deepEqual(
        entries().filter((name) => !/\.(partial-\w+|lock)$/.test(name)),
        [],
      );
      // Ages a dead holder's lock, in place of waiting for it to lapse.
      for (const lock of entries().filter((name) => name.endsWith('.lock'))) {
        utimesSync(file(`scoria/${process.arch}/${lock}`), 0, 0);
      }
      const { folder } = await startFetch().ended;
      assert.deepEqual(readdirSync(folder), ['first', 'second']);
      assert.equal(entries().length, 1);
    });
  }

  it("keeps nothing of a failed download, and gives the client's reason", async () => {
    writeFileSync(file('broken'), '');
    const { status, errors } = await startFetch().ended;
    assert.equal(status, 1);
    assert.match(errors, /no network/);
    assert.deepEqual(entries(), []);
  });

  it('gives the command to run where no route serves', async () => {
    rmSync(file('bin/micromamba'));
    const { status, errors } = await startFetch().ended;
    assert.equal(status, 1);
    assert.match(errors, /sudo apt install libvulkan-dev .*glslang-dev/);
  });
});
