// The routines never touch the caller's bindings. Each use of one gets a hidden binding of just the type that it
// needs, so combined samplers come apart, and one texture can serve the driver's instruction and an emulated one.
import { type BindingElements, type PipelineDraft, slotKey } from '../../core/index.js';
import { unusedBinding } from '../../shader/index.js';
import type { Form } from '../paths/path.js';
import { type Reach, reached } from './calls.js';
import { packFacts } from './facts.js';

/** GLSL that declares something, and an expression for it. */
interface Declared {
  readonly declaration: string;
  readonly expression: string;
}

function keyOf({ slot, first, count }: Reach): string {
  return `${slot} ${first} ${count}`;
}

/** The hidden bindings of one pipeline. In each method, `element` is GLSL for the array index that the shader chose. */
export class HiddenBindings {
  readonly #bindings = new Map<string, number>();
  readonly #described = new Map<string, { reach: Reach; offset: number }>();
  #factCount = 0;
  #next: number;

  constructor(private readonly draft: PipelineDraft) {
    this.#next = unusedBinding(draft.shaders);
  }

  resource(reach: Reach, { glslType, descriptorType, anyDimension, pick }: Form, element: string): Declared {
    const binding = this.#bind(`${keyOf(reach)} ${glslType} ${descriptorType}`, (slot) => {
      this.draft.derived.set(slot, (bound) => reached(bound, reach).map(pick) as BindingElements);
      if (descriptorType !== undefined) this.draft.descriptorTypes.set(slot, descriptorType);
      if (anyDimension) this.draft.anyDimension.add(slot);
    });
    const name = `imageProcessing${binding}`;
    const chosen = reach.nonUniform ? `nonuniformEXT(${element})` : element;
    const [length, index] = reach.count > 1 ? [`[${reach.count}]`, `[${chosen}]`] : ['', ''];
    const type = glslType.replace('BLOCK', `ImageProcessing${binding}`);
    return {
      declaration: `layout(binding = ${binding}) ${type} ${name}${length};`,
      expression: name + index,
    };
  }

  /** GLSL for the descriptor's entry in the table of facts. */
  facts(reach: Reach, element: string): string {
    if (!this.#described.has(keyOf(reach))) {
      this.#described.set(keyOf(reach), { reach, offset: this.#factCount });
      this.#factCount += reach.count;
    }
    const { offset } = this.#described.get(keyOf(reach))!;
    return reach.count > 1 ? `facts[${offset} + ${element}]` : `facts[${offset}]`;
  }

  /** Declares the table, as far as `facts` has filled it. */
  table(): string {
    if (this.#factCount === 0) return '';
    const binding = this.#bind('facts', (slot) => {
      this.draft.derived.set(slot, (bound) =>
        packFacts([...this.#described.values()].flatMap(({ reach }) => reached(bound, reach))),
      );
    });
    return `layout(binding = ${binding}) uniform ImageProcessingFacts { Facts facts[${this.#factCount}]; };`;
  }

  #bind(key: string, derive: (slot: string) => void): number {
    let binding = this.#bindings.get(key);
    if (binding === undefined) {
      this.#bindings.set(key, (binding = this.#next++));
      derive(slotKey({ set: 0, binding }));
    }
    return binding;
  }
}
