// Node's default of ten frames would often end inside scoria, short of the caller's line.
const STACK_FRAMES = 40;

/** The parent of every error that scoria throws. */
export abstract class ScoriaError extends Error {
  /** Stable across releases, unlike the message. */
  abstract readonly code: string;

  protected constructor(name: string, message: string, options?: ErrorOptions) {
    const limit = Error.stackTraceLimit;
    Error.stackTraceLimit = Math.max(limit, STACK_FRAMES);
    super(message, options);
    Object.defineProperty(this, 'name', { value: name, configurable: true, writable: true });
    Error.captureStackTrace(this, new.target);
    Error.stackTraceLimit = limit;
  }
}

/** A call broke a rule. Nothing reached the driver, and the device still works. */
export class ValidationError extends ScoriaError {
  readonly code = 'ERR_SCORIA_VALIDATION';

  constructor(
    /** The argument at fault, such as `shadingRate.sampleOrder[0].sampleCount`. */
    readonly path: string,
    /** What is wrong with it. */
    readonly problem: string,
    /** The full identifiers of the Vulkan rules that were broken; empty for a rule of scoria's own. */
    readonly vuids: readonly string[] = [],
    options?: ErrorOptions,
  ) {
    super('ValidationError', `${path}: ${problem}${vuids.length > 0 ? ` (${vuids.join(', ')})` : ''}`, options);
  }

  /** @internal The same error, with its path continuing that of the argument that holds the value. */
  within(outerPath: string): ValidationError {
    return new ValidationError(outerPath + this.path.replace(/^\w/, '.$&'), this.problem, this.vuids);
  }
}

/** A shader did not compile, or is not valid SPIR-V. */
export class ShaderError extends ScoriaError {
  readonly code = 'ERR_SCORIA_SHADER';

  constructor(
    /** The file at fault or, for a shader given in memory, the option that held it. */
    readonly file: string,
    /** Counted from 1; undefined where the fault has no line. */
    readonly line: number | undefined,
    /** The compiler's or the validator's own text. */
    readonly log: string,
    options?: ErrorOptions,
  ) {
    super('ShaderError', `${file}${line === undefined ? '' : `:${line}`}: ${log}`, options);
  }
}

/** The call is valid, but this machine or adapter cannot do it. */
export class UnsupportedError extends ScoriaError {
  readonly code = 'ERR_SCORIA_UNSUPPORTED';

  constructor(
    /** What is lacking, as a sentence. */
    readonly missing: string,
    /** What to do about it, as a sentence. */
    readonly remedy: string,
    options?: ErrorOptions,
  ) {
    super('UnsupportedError', `${missing} ${remedy}`, options);
  }
}

/** The driver reported a failure. */
export class VulkanError extends ScoriaError {
  readonly code = 'ERR_SCORIA_VULKAN';

  constructor(
    operation: string,
    /** The `VkResult` by name, such as `VK_ERROR_DEVICE_LOST`. */
    readonly result: string,
  ) {
    super('VulkanError', `${operation} failed with ${result}`);
  }
}

/** Runs asynchronous work so that its errors show the line that started it, awaited or not. */
export async function withCallerStack<T>(work: () => Promise<T>): Promise<T> {
  const caller: { stack?: string } = {};
  Error.captureStackTrace(caller, withCallerStack);
  try {
    return await work();
  } catch (error) {
    if (error instanceof ScoriaError) error.stack = `${error.stack}${caller.stack?.replace(/^.*/, '')}`;
    throw error;
  }
}
