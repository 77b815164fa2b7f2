// Preloaded into the command: it sends SIGINT when a finished temporary file is about to be renamed, and stalls there.
import { promises } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { setTimeout } from 'node:timers/promises';

const { rename } = promises;
promises.rename = (from, to) => {
  if (!to.endsWith('.png')) return rename(from, to);
  // On Windows, `kill` ends a process outright. Ctrl-C comes as this event.
  if (process.platform === 'win32') process.emit('SIGINT');
  else process.kill(process.pid, 'SIGINT');
  return setTimeout(10_000);
};
syncBuiltinESMExports();
