// A suite's device: opened before its tests, checked after each, and closed at the end.
import { AssertionError } from 'node:assert';
import { types } from 'node:util';
import { checkBoolean, checkInteger, checkOneOf, expected, isRecord, lookUp } from '../base/check.js';
import { UnsupportedError, ValidationError, VulkanError } from '../base/errors.js';
import { type Device, type DeviceOptions, openDevice, type ValidationMessage } from '../index.js';
import { LeakWatch } from './leaks.js';
import { joinRunner, type Runner } from './runners.js';
import { running } from './running.js';

/** The options of `useDevice`: those of `openDevice`, and these. `pipelineCache` defaults to false. */
export interface TestDeviceOptions extends Omit<DeviceOptions, 'validation'> {
  /** Default: `'auto'`, which uses Khronos' validation layer where it loads, and says so in one line where it does not. */
  validation?: boolean | 'auto';
  /** Picks validation messages that do not fail a test. */
  tolerate?: (message: ValidationMessage) => boolean;
  /** Lets tests leave buffers and images undisposed. Default: false. */
  allowLeaks?: boolean;
  /** For each test and hook, in milliseconds. Default: a minute. node:test has no limit of its own, and gets none. */
  timeout?: number;
  /** Needed only under vitest or Jest without their globals. */
  runner?: Runner;
}

/** The paths of each extension. */
export interface PathsOf {
  shadingRate: Device['shadingRate']['path'];
  imageProcessing: Device['imageProcessing']['path'];
}

/** What `useDevice` gives. */
export interface TestDevice {
  /** The suite's device. It is open in the suite's tests, and in hooks that come after `useDevice`. */
  readonly gpu: Device;
  /** The validation layer's messages since the last test. A test that expects some takes them out, after `await gpu.idle()`. */
  readonly messages: ValidationMessage[];
  /** Gives back `resource`, and disposes it when the test ends. */
  own<T extends { dispose(): void }>(resource: T): T;
  /**
   * Runs `body` on a device for each path of an extension that the adapter and the options allow, and gives those paths.
   * @example await t.eachPath('shadingRate', async (gpu) => expectGolden(await draw(gpu), 'test/golden/rates.png'));
   */
  eachPath<Name extends keyof PathsOf>(
    extension: Name,
    body: (gpu: Device, path: PathsOf[Name]) => unknown,
  ): Promise<PathsOf[Name][]>;
}

const PATHS: { [Name in keyof PathsOf]: PathsOf[Name][] } = {
  shadingRate: ['nv', 'khr', 'emulated'],
  imageProcessing: ['qcom', 'emulated'],
};
const DEFAULT_TIMEOUT = 60_000;
const MAX_SHOWN = 10;

const said = new Set<string>();

function sayOnce(text: string): void {
  if (!said.has(text)) console.error(`scoria/testing: ${text}`);
  said.add(text);
}

class SuiteDevice implements TestDevice {
  readonly messages: ValidationMessage[] = [];
  readonly #leaks = new LeakWatch();
  readonly #owned: { dispose(): void }[] = [];
  /** The suite's own device, and then those that `eachPath` has opened. */
  readonly #devices: Device[] = [];
  /** By extension and path; undefined for a path that is skipped. */
  readonly #devicesByPath = new Map<string, Promise<Device | undefined>>();
  #validation: boolean;

  constructor(private readonly options: Omit<TestDeviceOptions, 'timeout' | 'runner'>) {
    this.#validation = options.validation !== false;
  }

  get gpu(): Device {
    if (this.#devices.length > 0) return this.#devices[0];
    throw new ValidationError('gpu', 'the device is open only while the suite runs; read it inside a test or a hook');
  }

  own<T extends { dispose(): void }>(resource: T): T {
    if (!isRecord(resource) || typeof resource.dispose !== 'function') {
      throw expected('resource', 'an object with dispose()', resource);
    }
    this.#owned.push(resource);
    return resource;
  }

  async eachPath<Name extends keyof PathsOf>(
    extension: Name,
    body: (gpu: Device, path: PathsOf[Name]) => unknown,
  ): Promise<PathsOf[Name][]> {
    const { test } = running;
    const visited: PathsOf[Name][] = [];
    for (const path of lookUp(extension, 'extension', PATHS) as PathsOf[Name][]) {
      const gpu = await this.#deviceOn(extension, path);
      if (!gpu) continue;
      const tag = `[${extension}: ${path}]`;
      running.test = `${test} ${tag}`;
      try {
        await body(gpu, path);
        await this.#check([]);
      } catch (error) {
        if (types.isNativeError(error)) {
          error.stack = error.stack?.replace(error.message, (message) => `${tag} ${message}`);
          error.message = `${tag} ${error.message}`;
          // Jest leaves out a message that `assert` made up.
          if ('generatedMessage' in error) error.generatedMessage = false;
        }
        throw error;
      } finally {
        running.test = test;
      }
      visited.push(path);
    }
    return visited;
  }

  async start(): Promise<void> {
    try {
      await this.#open({});
    } catch (error) {
      const cause = error instanceof UnsupportedError ? error.cause : undefined;
      const lacksLayer = cause instanceof VulkanError && cause.result === 'VK_ERROR_LAYER_NOT_PRESENT';
      if (!lacksLayer || this.options.validation === true) throw error;
      this.#validation = false;
      await this.#open({});
      sayOnce(`running without validation. ${(error as Error).message}`);
    }
  }

  beginTest(test: string): void {
    Object.assign(running, { test, adapter: this.gpu.adapter.name });
    this.#leaks.begin();
  }

  async endTest(alreadyFailed: boolean): Promise<void> {
    running.test = running.adapter = undefined;
    for (const resource of this.#owned.splice(0).reverse()) resource.dispose();
    const leaks = this.#leaks.end();
    await this.#check(alreadyFailed ? [] : leaks);
  }

  async end(): Promise<void> {
    this.#devicesByPath.clear();
    await Promise.all(this.#devices.splice(0).map((gpu) => gpu.dispose()));
    await this.#check([]);
  }

  async #open(path: DeviceOptions): Promise<Device> {
    const { tolerate, allowLeaks, onValidationMessage: listener, ...options } = this.options;
    const onValidationMessage = (message: ValidationMessage): void => {
      if (!tolerate?.(message)) this.messages.push(message);
      listener?.(message);
    };
    const validation = this.#validation;
    const gpu = await openDevice({ pipelineCache: false, ...options, ...path, validation, onValidationMessage });
    if (!allowLeaks) this.#leaks.watch(gpu);
    this.#devices.push(gpu);
    return gpu;
  }

  async #deviceOn(extension: keyof PathsOf, path: string): Promise<Device | undefined> {
    const { adapter, [extension]: current } = this.gpu;
    if (current.path === path) return this.gpu;
    const skip = (error: unknown): undefined => {
      // Of the suite's options, only a phase rule can rule a path out.
      const isRuledOut = error instanceof ValidationError && error.path === 'phaseRule';
      if (!(error instanceof UnsupportedError || isRuledOut)) throw error;
      sayOnce(`skipping ${extension} '${path}'. ${error instanceof UnsupportedError ? error.missing : error.message}`);
    };
    if (!this.#devicesByPath.has(extension + path)) {
      this.#devicesByPath.set(extension + path, this.#open({ adapter, [extension]: path }).catch(skip));
    }
    return this.#devicesByPath.get(extension + path);
  }

  async #check(leaks: readonly string[]): Promise<void> {
    await Promise.all(this.#devices.filter(({ disposed }) => !disposed).map((gpu) => gpu.idle()));
    const messages = this.messages.splice(0).map(({ severity, id, text }) => `Validation ${severity} ${id}: ${text}`);
    const faults = [...messages, ...leaks];
    if (faults.length === 0) return;
    const lines = faults.slice(0, MAX_SHOWN);
    if (faults.length > MAX_SHOWN) lines.push(`… and ${faults.length - MAX_SHOWN} more.`);
    if (leaks.length > 0) lines.push('Call dispose(), wrap it in t.own(), or use useDevice({ allowLeaks: true }).');
    throw new AssertionError({ message: lines.join('\n') });
  }
}

/**
 * Opens a device for the enclosing suite, and closes it afterwards. A test fails if there is no device, if the
 * validation layer sends a message, or if it leaves undisposed a buffer or an image that it did not hand to one of the
 * `expect` functions.
 * @example const t = useDevice();
 */
export function useDevice(options: TestDeviceOptions = {}): TestDevice {
  if (typeof options !== 'object' || options === null) throw expected('options', 'an object', options);
  const { timeout, runner, ...rest } = options;
  const { validation = 'auto', allowLeaks = false, tolerate } = rest;
  if (typeof validation !== 'boolean') checkOneOf(validation, 'validation', ['auto']);
  checkBoolean(allowLeaks, 'allowLeaks');
  if (tolerate !== undefined && typeof tolerate !== 'function') throw expected('tolerate', 'a function', tolerate);
  const suite = new SuiteDevice(rest);
  joinRunner(runner, {
    timeout: { milliseconds: checkInteger(timeout ?? DEFAULT_TIMEOUT, 'timeout'), forced: timeout !== undefined },
    start: () => suite.start(),
    beginTest: (name) => suite.beginTest(name),
    endTest: (alreadyFailed) => suite.endTest(alreadyFailed),
    end: () => suite.end(),
  });
  return suite;
}
