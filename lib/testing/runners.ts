// The hooks of mocha, node:test, vitest and Jest, behind one interface.
import { ValidationError } from '../base/errors.js';

/** A test runner's module, such as `import * as runner from 'vitest'`. */
export type Runner = object;

export interface SuiteHooks {
  /** In milliseconds. Unless `forced`, it replaces only the runner's own default. */
  readonly timeout: { readonly milliseconds: number; readonly forced: boolean };
  start(): Promise<void>;
  beginTest(name: string): void;
  /** Runs after the suite's own `afterEach` hooks, and fails the test by rejecting. */
  endTest(alreadyFailed: boolean): Promise<void>;
  end(): Promise<void>;
}

type Register = (hook: (...args: never[]) => unknown, timeout?: number) => void;
type Functions = Record<'before' | 'beforeAll' | 'after' | 'afterAll' | 'beforeEach' | 'afterEach', Register> & {
  mock?: unknown;
  expect: { getState(): { currentTestName?: string } };
  vi?: { setConfig(config: object): void };
};

interface MochaTimed {
  timeout(milliseconds?: number): number;
}

interface MochaSuite extends MochaTimed {
  tests: MochaTimed[];
  suites: MochaSuite[];
  getHooks(kind: string): MochaTimed[];
  afterEach(title: string, hook: (this: MochaContext) => Promise<void>): void;
}

interface MochaContext {
  test: { parent: MochaSuite; error(error: unknown): void };
  currentTest: { state?: string; fullTitle(): string };
}

const MOCHA_TIMEOUT = 2000;
const MOCHA_HOOKS = ['beforeAll', 'beforeEach', 'afterEach', 'afterAll'];

function raiseTimeouts(suite: MochaSuite, timeout: SuiteHooks['timeout']): void {
  for (const each of [...suite.tests, ...MOCHA_HOOKS.flatMap((kind) => suite.getHooks(kind))]) {
    if (timeout.forced || each.timeout() === MOCHA_TIMEOUT) each.timeout(timeout.milliseconds);
  }
  for (const child of suite.suites) raiseTimeouts(child, timeout);
}

function joinMocha({ before, beforeEach, after }: Functions, hooks: SuiteHooks): void {
  before(function openDevice(this: MochaContext) {
    const suite = this.test.parent;
    // Added this late, the hook is the suite's last. If it threw, mocha would skip the other tests; `error` does not.
    suite.afterEach('check the device', async function () {
      await hooks.endTest(this.currentTest.state === 'failed').catch((error: unknown) => this.test.error(error));
    });
    raiseTimeouts(suite, hooks.timeout);
    return hooks.start();
  });
  beforeEach(function (this: MochaContext) {
    hooks.beginTest(this.currentTest.fullTitle());
  });
  after(function closeDevice() {
    return hooks.end();
  });
}

function joinNodeTest({ before, beforeEach, after }: Functions, hooks: SuiteHooks): void {
  before(() => hooks.start());
  beforeEach((test: { name: string; fullName?: string; after(hook: () => Promise<void>): void }) => {
    hooks.beginTest(test.fullName ?? test.name);
    test.after(() => hooks.endTest(false));
  });
  after(() => hooks.end());
}

interface VitestTask {
  name: string;
  suite?: VitestTask;
  result?: { state: string };
}

function joinVitest({ beforeAll, beforeEach, afterEach, afterAll, vi }: Functions, hooks: SuiteHooks): void {
  const { milliseconds } = hooks.timeout;
  const nameOf = ({ name, suite }: VitestTask): string => (suite ? `${nameOf(suite)} > ${name}` : name);
  vi?.setConfig({ testTimeout: milliseconds, hookTimeout: milliseconds });
  beforeAll(() => hooks.start(), milliseconds);
  beforeEach(({ task }: { task: VitestTask }) => hooks.beginTest(nameOf(task)));
  // vitest runs `afterEach` hooks in reverse, so this one, added first, is the last.
  afterEach(({ task }: { task: VitestTask }) => hooks.endTest(task.result?.state === 'fail'), milliseconds);
  afterAll(() => hooks.end(), milliseconds);
}

// Jest gives each ES module this object.
const { jest } = import.meta as { jest?: { setTimeout(milliseconds: number): void } };

function joinJest({ beforeAll, beforeEach, afterEach, afterAll, expect }: Functions, hooks: SuiteHooks): void {
  const { milliseconds } = hooks.timeout;
  let inTest = false;
  jest?.setTimeout(milliseconds);
  beforeAll(() => hooks.start(), milliseconds);
  beforeEach(() => {
    hooks.beginTest(expect.getState().currentTestName ?? '');
    inTest = true;
  });
  // Jest runs a suite's `after` hooks in the order in which they were added, and then the file's. These must come
  // last, so they are added once the suites have been declared, which gives them to the file.
  void Promise.resolve().then(() => {
    afterEach(async () => {
      if (!inTest) return;
      inTest = false;
      await hooks.endTest(false);
    }, milliseconds);
    afterAll(() => hooks.end(), milliseconds);
  });
}

function findRunner(): Runner {
  if ('beforeEach' in globalThis) return globalThis;
  return process.env.VITEST || jest ? {} : process.getBuiltinModule('node:test');
}

export function joinRunner(runner: Runner = findRunner(), hooks: SuiteHooks): void {
  const functions = runner as Functions;
  const has = (name: keyof Functions): boolean => (runner as Partial<Functions> | null)?.[name] !== undefined;
  if (has('vi')) return joinVitest(functions, hooks);
  if (jest && has('beforeAll')) return joinJest(functions, hooks);
  if (has('before')) return (has('mock') ? joinNodeTest : joinMocha)(functions, hooks);
  const remedy = `\`import * as runner from '${jest ? '@jest/globals' : 'vitest'}'\`, and call \`useDevice({ runner })\``;
  throw new ValidationError('runner', `the hooks of mocha, node:test, vitest or Jest were not found; ${remedy}`);
}
