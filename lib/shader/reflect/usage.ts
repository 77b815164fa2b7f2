import { StorageClass } from '../../binding/generated/spirv.js';
import { usedVariables } from '../spirv/calls.js';
import { isArray } from '../spirv/instruction.js';
import type { SpirvModule } from '../spirv/module.js';
import { type Access, traceAccesses } from './accesses.js';

const INTERNAL: readonly number[] = [StorageClass.Private, StorageClass.Workgroup];

/** What an entry point does with its global variables. */
export class Usage {
  readonly accesses: readonly Access[];
  readonly #used: ReadonlySet<number>;
  readonly #byVariable = new Map<number, Access[]>();

  constructor(private readonly module: SpirvModule) {
    const external = module.variables().filter(({ operands }) => !INTERNAL.includes(operands[0]));
    this.#used = usedVariables(module);
    this.accesses = traceAccesses(module, external);
    for (const { id } of external) this.#byVariable.set(id, []);
    for (const access of this.accesses) this.#byVariable.get(access.target.root)?.push(access);
  }

  uses(variable: number): boolean {
    return this.#used.has(variable);
  }

  does(kind: Access['kind'], variable: number): boolean {
    return this.#byVariable.get(variable)?.some((access) => access.kind === kind) ?? false;
  }

  /** For a variable that is a block, or an array of blocks. */
  usesMember(variable: number, member: number): boolean {
    const step = isArray(this.module.pointeeOf(variable)) ? 1 : 0;
    return this.#byVariable.get(variable)?.some(({ target }) => (target.path[step] ?? member) === member) ?? false;
  }
}
