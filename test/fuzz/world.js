// One sequence's resources, each beside its model, and the calls that are made outside a submit.
import assert from 'node:assert/strict';
import { setImmediate } from 'node:timers/promises';
import { ValidationError } from 'scoria';
import { COMMANDS, isTexture } from './commands.js';
import { ModelBuffer, ModelImage, spanIn, TABLE_LENGTH } from './model.js';
import { Dice, HOSTILE, spoil } from './support.js';

/** Thrown in place of an error that the model foresaw. */
export class Refusal extends Error {}

export const STEP_WEIGHTS = {
  writeBuffer: 4,
  writeImage: 3,
  readBuffer: 4,
  readImage: 3,
  dispatchIntoResult: 1,
  setInTable: 5,
  submit: 7,
  submitAgain: 2,
  createList: 2,
  submitList: 3,
  disposeOne: 1,
  pause: 3,
};

// Each size takes another route: inline writes, staging, pooled results, and several strips.
function bufferSize(dice) {
  if (dice.oneIn(600)) return (4 << 20) + dice.below(5000);
  return dice.oneIn(8) ? 65_000 + dice.below(80_000) : 1 + dice.below(dice.pick([40, 1200]));
}

function imageShape(dice) {
  const side = () => 1 + dice.below(9);
  const [width, height] = dice.oneIn(25) ? [125 + side(), 125 + side()] : [side(), side()];
  const mipLevels = 1 + dice.below(Math.floor(Math.log2(Math.max(width, height))) + 1);
  const format = dice.pick(['r32uint', 'r32uint', 'r32uint', 'r8uint', 'rgba8uint', 'rg32uint']);
  return { width, height, mipLevels, format, [dice.oneIn(4) ? 'depth' : 'layers']: 1 + dice.below(3) };
}

export class World {
  buffers = [];
  images = [];
  lists = [];
  others = [];
  tables = [];
  /** The tables that the running callback has used. They keep a disposed element until that callback is submitted. */
  recordedTables = new Set();
  #lastCallback;
  #checks = [];

  constructor(gpu, tools, counts) {
    Object.assign(this, { gpu, tools, counts });
  }

  #arguments(dice, valid, args) {
    const hostile = dice.oneIn(40);
    this.counts[valid && !hostile ? 'accepted' : 'refused']++;
    return hostile ? [false, spoil(args, dice.pick([...HOSTILE, this.tools.foreign]), dice)] : [valid, args];
  }

  /** Calls a method, now and then with a hostile value. It must throw exactly when the model says so. */
  call(dice, valid, object, method, ...args) {
    const [allowed, given] = this.#arguments(dice, valid, args);
    if (allowed) return object[method](...given);
    assert.throws(() => object[method](...given), ValidationError, `${method} should have been refused`);
    throw new Refusal();
  }

  #later(promise) {
    this.#checks.push(promise.catch((error) => error));
  }

  #read(dice, valid, resource, options, expect) {
    const [allowed, given] = this.#arguments(dice, valid, [options]);
    const result = resource.real.read(...given);
    if (allowed) this.#compare(result, expect());
    else this.#later(assert.rejects(result, ValidationError));
  }

  #compare(result, expected) {
    const check = (value) => {
      const data = value.data ?? value;
      const actual = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
      this.counts.compared++;
      if (!actual.equals(expected))
        assert.fail(`byte ${expected.findIndex((byte, i) => byte !== actual[i])} of ${expected.length} differs`);
    };
    this.#later(result.then(check));
  }

  /** Picks or creates a resource, mostly a live one. Unless `strict`, it now and then picks one that `suits` rejects. */
  #pick(pool, dice, suits, strict, create) {
    const candidates = pool.filter(
      (each) => (suits(each) || (!strict && dice.oneIn(20))) && (each.alive || dice.oneIn(6)),
    );
    if (candidates.length > 0 && !dice.oneIn(4 * candidates.length ** 2)) return dice.pick(candidates);
    const created = create();
    pool.push(created);
    return created;
  }

  pickBuffer(dice, suits = () => true, strict = false) {
    return this.#pick(this.buffers, dice, suits, strict, () => {
      let buffer = new ModelBuffer(bufferSize(dice));
      for (let size = 16; !suits(buffer); size *= 4) buffer = new ModelBuffer(size);
      const data = dice.oneIn(3) ? undefined : dice.bytes(dice.oneIn(4) ? 1 + dice.below(buffer.size) : buffer.size);
      buffer.bytes.set(data ?? []);
      return Object.assign(buffer, { real: this.gpu.createBuffer({ size: buffer.size, data }) });
    });
  }

  pickImage(dice, suits = () => true, strict = false) {
    return this.#pick(this.images, dice, suits, strict, () => {
      let shape, image;
      do image = new ModelImage((shape = imageShape(dice)));
      while (!suits(image));
      const data = dice.oneIn(3) ? undefined : dice.bytes(image.levels[0].bytes.length);
      const uninitialized = data !== undefined && shape.mipLevels === 1 && dice.oneIn(2);
      image.levels[0].bytes.set(data ?? []);
      return Object.assign(image, { real: this.gpu.createImage({ ...shape, data, uninitialized }) });
    });
  }

  pickTable(dice, holds) {
    const create = () => ({ alive: true, holds, elements: [], real: this.gpu.createTable({ length: TABLE_LENGTH }) });
    return this.#pick(this.tables, dice, (each) => each.holds === holds, true, create);
  }

  setInTable(dice) {
    if (!this.tools.gather) return;
    const table = this.pickTable(dice, dice.pick(['buffers', 'images']));
    const index = dice.below(TABLE_LENGTH + (dice.oneIn(20) ? 1 : 0));
    const element =
      table.holds === 'images'
        ? this.pickImage(dice, isTexture, true)
        : Object.assign(
            this.pickBuffer(dice, (each) => each.size >= 4 && !each.wasGathered, true),
            { wasInTable: true },
          );
    const empties = dice.oneIn(8);
    const value = table.holds === 'images' ? { image: element.real, sampler: this.tools.sampler } : element.real;
    const valid = table.alive && index < TABLE_LENGTH && (empties || element.alive);
    this.call(dice, valid, table.real, 'set', index, empties ? null : value);
    table.elements[index] = empties ? undefined : element;
  }

  #dropDisposedFromTables() {
    for (const table of this.tables.filter((each) => !this.recordedTables.has(each))) {
      table.elements = table.elements.map((each) => (each?.alive ? each : undefined));
    }
  }

  /** Runs a callback's calls, and then has the tables that it used catch up with what it disposed. */
  #recording(record) {
    try {
      record();
    } finally {
      this.recordedTables.clear();
      this.#dropDisposedFromTables();
    }
  }

  writeBuffer(dice) {
    const buffer = this.pickBuffer(dice);
    const [offset, size] = spanIn(buffer.size, dice, dice.pick([1, 4]));
    const data = dice.bytes(size);
    this.call(dice, buffer.holds(offset, size), buffer.real, 'write', data, offset);
    buffer.bytes.set(data, offset);
    data.fill(0);
  }

  writeImage(dice) {
    const image = this.pickImage(dice);
    const box = image.randomBox(dice);
    const data = dice.bytes(image.byteLength(box));
    this.call(dice, image.holds(box), image.real, 'write', data, image.region(box));
    image.set(box, data);
    data.fill(0);
  }

  /** Parts of one pooled result, which the GPU writes directly. */
  #into(dice, size) {
    if (dice.oneIn(2) || size > 1200) return undefined;
    this.pool ??= { memory: this.gpu.allocateResult(1 << 17), used: 0 };
    const start = dice.oneIn(2) ? this.pool.used : (1 << 17) - this.pool.used - 1200;
    this.pool.used += 1200;
    return new Uint8Array(this.pool.memory, start + dice.below(1201 - size), size);
  }

  readBuffer(dice) {
    const buffer = this.pickBuffer(dice);
    const [offset, size] = spanIn(buffer.size, dice);
    const options = { offset, size, into: this.#into(dice, size) };
    this.#read(dice, buffer.holds(offset, size), buffer, options, () => buffer.bytes.slice(offset, offset + size));
  }

  readImage(dice) {
    const image = this.pickImage(dice);
    const box = image.randomBox(dice);
    const into = image.format.includes('8') ? this.#into(dice, image.byteLength(box)) : undefined;
    this.#read(dice, image.holds(box), image, { ...image.region(box), into }, () => image.get(box));
  }

  dispatchIntoResult(dice) {
    const source = this.pickBuffer(dice, (each) => each.size >= 4, true);
    this.direct ??= { memory: this.gpu.allocateResult(1 << 16), used: 0 };
    const Target = new Uint32Array(this.direct.memory, this.direct.used++ * 256, 1 + dice.below(64)).fill(1);
    if (!source.alive || !this.gpu.isDirect(Target)) return;
    const bind = { Source: { buffer: source.real, size: source.words.byteLength }, Target, Plain: { addend: 5 } };
    const submitted = this.gpu.submit((cmd) => cmd.dispatch(this.tools.mix, { groups: 16, bind, push: { gain: 2 } }));
    const expected = Target.map((_, i) => source.words[i % source.words.length] + 7);
    this.#compare(
      submitted.then(() => Target),
      new Uint8Array(expected.buffer),
    );
  }

  disposeOne(dice) {
    const all = [...this.buffers, ...this.images, ...this.lists, ...this.tables, ...this.others];
    if (all.length === 0) return;
    const chosen = dice.pick(all);
    chosen.alive = false;
    chosen.real.dispose();
    this.#dropDisposedFromTables();
  }

  /** Gives `record`, a callback for the commands. Running it fills `notes` with each command's effect on the model. */
  #recorder(dice, commands) {
    const outcome = { notes: [], failure: undefined, caught: false };
    const { notes } = outcome;
    const maybeCatch = (own, record) => {
      try {
        record();
      } catch (error) {
        if (!(error instanceof Refusal) || own.oneIn(5)) throw error;
        outcome.caught = true;
      }
    };
    const atomically = (record) => {
      const count = notes.length;
      try {
        record();
      } catch (error) {
        notes.length = count;
        throw error;
      }
    };
    const note = (uses, apply) => notes.push({ uses, apply });
    const ending = dice.below(25);
    outcome.record = (cmd) => {
      try {
        for (const { kind, seed } of commands) {
          const own = new Dice(seed);
          maybeCatch(own, () => COMMANDS[kind]({ world: this, cmd, note, maybeCatch, atomically }, own));
        }
        if (ending === 0) throw new Refusal();
      } catch (error) {
        throw (outcome.failure = error);
      }
      if (ending !== 1) return undefined;
      outcome.failure = new Refusal();
      return Promise.resolve();
    };
    return outcome;
  }

  #apply(notes) {
    for (const { apply } of notes) apply();
  }

  submit(dice, commands) {
    this.#lastCallback = { state: dice.state, commands };
    this.#recording(() => {
      const outcome = this.#recorder(dice, commands);
      const submitted = this.gpu.submit(outcome.record);
      this.#later(outcome.failure ? assert.rejects(submitted) : submitted);
      if (outcome.failure) throw outcome.failure;
      this.#apply(outcome.notes);
    });
  }

  /** The same dice mostly pick the same resources, and so meet the descriptor sets that were kept. */
  submitAgain() {
    if (this.#lastCallback) this.submit(new Dice(this.#lastCallback.state), this.#lastCallback.commands);
  }

  createList(dice, commands) {
    const outcome = this.#recorder(dice, commands);
    try {
      this.#recording(() => {
        this.lists.push(Object.assign(outcome, { alive: true, real: this.gpu.createCommandList(outcome.record) }));
      });
    } catch (error) {
      throw outcome.failure ?? error;
    }
    assert.equal(outcome.failure, undefined);
  }

  submitList(dice) {
    if (this.lists.length === 0) return;
    const { alive, notes, caught, real } = dice.pick(this.lists);
    const valid = alive && notes.every(({ uses }) => uses.every((each) => each.alive));
    // A list also holds on to what a failed command had begun to use, which the model does not follow.
    if (
      valid &&
      caught &&
      [...this.buffers, ...this.images, ...this.tables, ...this.others].some((each) => !each.alive)
    )
      return;
    this.counts[valid ? 'accepted' : 'refused']++;
    const submitted = this.gpu.submit(real);
    this.#later(valid ? submitted : assert.rejects(submitted, ValidationError));
    if (valid) this.#apply(notes);
  }

  pause(dice) {
    return dice.pick([() => Promise.resolve(), () => setImmediate(), () => this.gpu.idle()])();
  }

  /** Compares everything that is left, disposes it, and throws the first fault that any promise met. */
  async finish() {
    for (const buffer of this.buffers.filter(({ alive }) => alive)) this.#compare(buffer.real.read(), buffer.bytes);
    for (const image of this.images.filter(({ alive }) => alive)) {
      image.levels.forEach(({ bytes }, mipLevel) => this.#compare(image.real.read({ mipLevel }), bytes));
    }
    for (const { real } of [...this.buffers, ...this.images, ...this.lists, ...this.tables]) real.dispose();
    const fault = (await Promise.all(this.#checks)).find((outcome) => outcome instanceof Error);
    if (fault) throw fault;
  }
}
