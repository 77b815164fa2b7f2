// Lets a library that was built for Debian 13's C and C++ runtimes load into a Node that runs on Debian 12's.
import { rm, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { capture } from './programs.js';

/** The newer symbols that the validation layer imports, and an older one that serves for each. */
const OLDER_SYMBOLS = {
  // C23's versions differ only in reading a "0b" prefix.
  __isoc23_strtol: 'strtol',
  __isoc23_strtoll: 'strtoll',
  __isoc23_strtoul: 'strtoul',
  __isoc23_strtoull: 'strtoull',
  __cxa_call_terminate: '_ZSt9terminatev',
  // A marker that is never called.
  _ZSt21ios_base_library_initv: '_ZSt9terminatev',
};

/** Writes `target`, and removes `source`. `patchelf` is the command that runs it, in version 0.18 or later. */
export async function backportLibrary(source: string, target: string, [patchelf, ...args]: string[]): Promise<void> {
  const [map, name] = [`${target}.symbols`, basename(target)];
  const renames = Object.entries(OLDER_SYMBOLS).map(([newer, older]) => `${newer} ${older}\n`);
  await writeFile(map, renames.join(''));
  for (const symbol of Object.keys(OLDER_SYMBOLS)) args.push('--clear-symbol-version', symbol);
  // patchelf cannot remove a required version such as GLIBC_2.38, but glibc skips those required of a library that
  // defines none. So the requirements are pointed at this library itself, and the runtimes are added back.
  for (const runtime of ['libc.so.6', 'libstdc++.so.6']) {
    args.push('--replace-needed', runtime, name, '--add-needed', runtime);
  }
  await capture(patchelf, [...args, '--set-soname', name, '--rename-dynamic-symbols', map, '--output', target, source]);
  await rm(source);
}
