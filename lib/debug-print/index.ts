// Drivers drop `debugPrintfEXT`. So each call is rewritten to append to a buffer, which is read after every submit that
// ran such a shader. That needs no layer, and costs nothing for the shaders that do not print.
import { expected } from '../base/check.js';
import { type Buffer, type Extension, type ExtensionHost, slotKey } from '../core/index.js';
import { unusedBinding } from '../shader/index.js';
import { type CallSite, formatRecord, wordCount } from './format.js';
import { rewritePrints } from './rewrite.js';

/** In words, for one submit. */
const CAPACITY = 2 ** 16;

export function debugPrint(host: ExtensionHost, print = (text: string): void => console.log(text)): Extension {
  if (typeof print !== 'function') throw expected('onPrint', 'a function', print);
  const sites: CallSite[] = [];
  const numbers = new Map<string, number>();
  let log: Buffer | undefined;

  function register(site: CallSite): number {
    const key = JSON.stringify(site);
    if (!numbers.has(key)) numbers.set(key, sites.push(site) - 1);
    return numbers.get(key) as number;
  }

  function printLog(contents: Uint32Array): undefined {
    const [taken] = contents;
    const words = contents.subarray(1, 1 + taken);
    for (let at = 0; at < words.length;) {
      const site = sites[words[at++]];
      const record = words.subarray(at, (at += wordCount(site)));
      if (at <= words.length) print(formatRecord(site, record).replace(/\n$/, ''));
    }
    if (taken > CAPACITY) print(`debugPrintfEXT: the rest is left out, past ${CAPACITY} words in one submit.`);
  }

  return {
    async shaders({ shaders, derived }) {
      const binding = unusedBinding(shaders);
      for (const [at, shader] of shaders.entries()) {
        if (!shader.reflection.prints) continue;
        shaders[at] = await rewritePrints(shader, { binding, capacity: CAPACITY }, register);
        const buffer = (log ??= host.createAlarm(printLog, 4 * (1 + CAPACITY)));
        derived.set(slotKey({ set: 0, binding }), () => buffer);
      }
    },
  };
}
