// Older lavapipe gives each invocation 65,535 loop turns in all. Past those, every loop stops after one turn, and nothing
// says so. On such a driver, each shader that has a loop ends with a short loop of scoria's own, and raises an alarm if
// that one is cut too. The submit then rejects.
import { UnsupportedError } from '../base/errors.js';
import { type Buffer, type Extension, type ExtensionHost, slotKey } from '../core/index.js';
import {
  addFunction,
  callTree,
  type Code,
  finishShader,
  Linker,
  loadRoutines,
  Op,
  replaceInstructions,
  type Shader,
  SpirvModule,
  unusedBinding,
} from '../shader/index.js';
import canary from './canary.glsl';

const KILLS: readonly number[] = [Op.Kill, Op.TerminateInvocation];

/** This driver keeps a discarded invocation in its loop until the turns run out, so it must also return. */
function killAndReturn(code: Code, kill: number, returnType: number): void {
  const { module } = code;
  const killer = addFunction(module, [], (body) => {
    body.do(kill);
    body.label();
  });
  code.call(killer);
  if (module.get(returnType).op === Op.TypeVoid) code.do(Op.Return);
  else code.do(Op.ReturnValue, code.value(Op.Undef, returnType));
}

/** Runs canary.glsl's loop wherever an invocation ends. Undefined for a shader that has no loop. */
async function addCanary(shader: Shader, binding: number): Promise<Shader | undefined> {
  const module = new SpirvModule(shader.code);
  const functions = callTree(module);
  if (!functions.some(({ body }) => body.some(({ op }) => op === Op.LoopMerge))) return undefined;
  const check = new Linker(module, await loadRoutines(canary, 'compute', { BINDING: binding })).get('checkLoops');
  for (const each of functions) {
    const isEntry = each.header.id === module.entryPoint.id;
    replaceInstructions(
      module,
      ({ op }, code) => {
        const kills = KILLS.includes(op);
        // After each of these, the invocation can no longer store.
        if (kills || op === Op.DemoteToHelperInvocation || (isEntry && op === Op.Return)) code.call(check);
        if (!kills) return undefined;
        killAndReturn(code, op, each.header.type);
        return null;
      },
      [each],
    );
  }
  return finishShader(shader, module);
}

export function loopLimit(host: ExtensionHost): Extension {
  if (!host.quirks.cutsLongLoops) return {};
  let alarm: Buffer | undefined;
  const makeError = (): Error =>
    new UnsupportedError(
      `A shader's loops took more than 65,535 turns in one invocation, where ${host.adapter.driver} cuts them short.`,
      'Run `npx scoria setup --software` for a newer driver, or spread the work over more invocations.',
    );
  return {
    // Every shader stores the same value to the alarm, so their order cannot matter.
    isFalseAlarm: ({ id, text }) => id.startsWith('SYNC-HAZARD') && text.includes('[scoria alarm]'),
    async shaders({ shaders, derived }) {
      const binding = unusedBinding(shaders);
      for (const [at, shader] of shaders.entries()) {
        const watched = await addCanary(shader, binding);
        if (watched === undefined) continue;
        shaders[at] = watched;
        const buffer = (alarm ??= host.createAlarm(makeError));
        derived.set(slotKey({ set: 0, binding }), () => buffer);
      }
    },
  };
}
