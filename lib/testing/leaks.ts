// Notes the buffers and images that a test makes. Holding them keeps the verdict from depending on garbage collection.
import type { Device, Resource } from '../index.js';

const WATCHED = { createBuffer: 'buffer', createImage: 'image' } as const;

const examined = new WeakSet<object>();

/** A picture that an `expect` function has checked is the test's result, and not a leak. */
export function noteExamined(picture: object): void {
  examined.add(picture);
}

/** The file that called `callee`, as the engine names it: a URL under Node, and a path under vitest. */
function callerOf(callee: (...args: never[]) => unknown): string {
  // eslint-disable-next-line @typescript-eslint/unbound-method -- it is only put back
  const { prepareStackTrace } = Error;
  const holder: { stack?: string } = {};
  Error.prepareStackTrace = (_, [caller]) => caller?.getFileName();
  try {
    Error.captureStackTrace(holder, callee);
    return holder.stack ?? '';
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
  }
}

/**
 * Whether a file is scoria's, which keeps some resources of its own between calls, as the filters do. Its files are
 * those under the parent of this one's folder.
 */
function isLibrary(file: string): boolean {
  return file.startsWith(callerOf(callerOf).replace(/[^/\\]+[/\\][^/\\]+$/, ''));
}

export class LeakWatch {
  #made: { resource: Resource; kind: string; origin: { stack?: string } }[] = [];
  #inTest = false;

  watch(gpu: Device): void {
    for (const method of Object.keys(WATCHED) as (keyof typeof WATCHED)[]) {
      const original: (options: never) => Resource = gpu[method].bind(gpu);
      const create = (options: never): Resource => {
        const resource = original(options);
        if (!this.#inTest || isLibrary(callerOf(create))) return resource;
        const origin = {};
        Error.captureStackTrace(origin, create);
        this.#made.push({ resource, kind: WATCHED[method], origin });
        return resource;
      };
      Object.defineProperty(gpu, method, { value: create, writable: true, configurable: true });
    }
  }

  begin(): void {
    this.#inTest = true;
  }

  /** Describes each leak, with the line that made it. */
  end(): string[] {
    this.#inTest = false;
    return this.#made
      .splice(0)
      .filter(({ resource }) => !resource.disposed && !examined.has(resource))
      .map(({ resource: { label }, kind, origin }) => {
        const name = label === undefined ? `an unlabelled ${kind}` : `the ${kind} '${label}'`;
        return `Leak: ${name} was not disposed. It was made ${origin.stack?.split('\n').at(1)?.trim() ?? 'in this test'}`;
      });
  }
}
