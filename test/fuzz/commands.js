// Each function records one random command, says whether the model allows it, and notes what it will do to the model.
import { FULL_SCREEN } from '../support/shaders.js';
import { boxesMeet, spanIn, TABLE_LENGTH } from './model.js';

const COMMON = `#version 460
layout(binding = 0) uniform Plain { uint addend; };
layout(push_constant) uniform Push { uint gain; };`;
const TEXTURE = `layout(binding = 3) uniform usampler2DArray source;
uint fetch(ivec2 at) { return texelFetch(source, ivec3(at % textureSize(source, 0).xy, 0), 0).r; }`;

const MIX = `${COMMON}
layout(local_size_x = 4) in;
layout(binding = 1) readonly buffer Source { uint source[]; };
layout(binding = 2) buffer Target { uint target[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < target.length()) target[i] = target[i] * gain + source[i % source.length()] + addend;
}`;

const STORE = `${COMMON}${TEXTURE}
layout(binding = 1, r32ui) uniform uimage2D target;
void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID);
  imageStore(target, at, imageLoad(target, at) * gain + fetch(at) + addend);
}`;

// Adds up one word of each buffer in a table, and one texel of each image in an array.
const GATHER = `#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = ${TABLE_LENGTH + 2}) in;
layout(binding = 0) readonly buffer Sources { uint word; } sources[];
layout(binding = 1) uniform usampler2DArray pictures[];
layout(binding = 2) buffer Target { uint target[]; };
void main() {
  uint i = gl_LocalInvocationIndex;
  uint texel = texelFetch(pictures[nonuniformEXT(i)], ivec3(0), 0).r;
  if (i < target.length()) target[i] = sources[nonuniformEXT(i)].word + texel * 3u;
}`;

const TEXELS = `#version 460
layout(binding = 0) uniform usamplerBuffer source;
layout(binding = 1, r32ui) uniform uimageBuffer target;
void main() {
  int i = int(gl_GlobalInvocationID.x);
  if (i < imageSize(target)) imageAtomicAdd(target, i, texelFetch(source, i % textureSize(source)).r);
}`;

const VERTEX = FULL_SCREEN.replace(
  'void main() {',
  `layout(location = 0) in uint given;
layout(location = 1) flat out uint passed;
void main() { passed = given;`,
);

const fragment = (declaration, statement) => `${COMMON}${TEXTURE}
layout(location = 1) flat in uint passed;
layout(location = 0) out uint result;
${declaration}
void main() {
  result = fetch(ivec2(gl_FragCoord)) * gain + passed + addend;
  ${statement};
}`;

export async function createTools(gpu) {
  const vertexBuffers = [
    { arrayStride: 4, stepMode: 'instance', attributes: [{ shaderLocation: 0, offset: 0, format: 'uint32' }] },
  ];
  const graphics = (...parts) =>
    gpu.createGraphicsPipeline({
      vertex: VERTEX,
      fragment: fragment(...parts),
      vertexBuffers,
      targets: [{ format: 'r32uint' }],
    });
  return {
    mix: await gpu.createComputePipeline({ shader: MIX }),
    texels: await gpu.createComputePipeline({ shader: TEXELS }),
    store: await gpu.createComputePipeline({ shader: STORE }),
    gather:
      ['nullDescriptor', 'runtimeDescriptorArray'].every((name) => gpu.features.has(name)) &&
      (await gpu.createComputePipeline({ shader: GATHER })),
    reading: await graphics('layout(binding = 1) uniform Extra { uint extra; };', 'result ^= extra'),
    writing: await graphics('layout(binding = 1) buffer Extra { uint extra; };', 'atomicAdd(extra, result)'),
    sampler: gpu.createSampler(),
    indices: gpu.createBuffer({ data: Uint16Array.of(0, 1, 2) }),
  };
}

// The largest alignment that an adapter may ask of a binding.
const ALIGNMENT = 256;
const isWords = (image) => image.format === 'r32uint';
export const isTexture = (image) => isWords(image) && !image.is3d;
const constants = (dice) => ({ gain: dice.below(1000), addend: dice.below(1000) });

function bindable(buffer, dice) {
  const offset = dice.below(Math.ceil(buffer.size / ALIGNMENT)) * ALIGNMENT;
  const [, size] = spanIn(buffer.size - offset, dice, 4);
  const words = buffer.words.subarray(offset / 4, (offset + size) / 4);
  return { value: { buffer: buffer.real, offset, size }, valid: buffer.holds(offset, size), words };
}

function fetcher({ levels: [{ size, words }] }) {
  return (x, y) => words[(y % size[1]) * size[0] + (x % size[0])];
}

function fill({ world, cmd, note }, dice) {
  const buffer = world.pickBuffer(dice);
  const [[offset, size], word] = [spanIn(buffer.size, dice, 4), dice.below(2 ** 32)];
  world.call(dice, buffer.holds(offset, size), cmd, 'fillBuffer', buffer.real, word, { offset, size });
  note([buffer], () => buffer.words.fill(word, offset / 4, (offset + size) / 4));
}

function copyBuffer({ world, cmd, note }, dice) {
  const [source, target] = [world.pickBuffer(dice), world.pickBuffer(dice)];
  const [, size] = spanIn(Math.min(source.size, target.size), dice);
  const [sourceOffset, targetOffset] = [source, target].map((each) => dice.below(Math.max(each.size - size, 0) + 1));
  const overlaps = source === target && Math.abs(sourceOffset - targetOffset) < size;
  const valid = source.holds(sourceOffset, size) && target.holds(targetOffset, size) && !overlaps;
  world.call(dice, valid, cmd, 'copyBuffer', source.real, target.real, { sourceOffset, targetOffset, size });
  note([source, target], () => target.bytes.set(source.bytes.slice(sourceOffset, sourceOffset + size), targetOffset));
}

function copyWithImage({ world, cmd, note }, dice) {
  const image = world.pickImage(dice);
  const box = image.randomBox(dice);
  const size = image.byteLength(box);
  const buffer = world.pickBuffer(dice, (each) => each.size >= size);
  const offset = dice.below(Math.max(buffer.size - size, 0) + 1) & -(dice.oneIn(20) ? 1 : image.texelBytes);
  const valid = image.holds(box) && buffer.holds(offset, size) && offset % image.texelBytes === 0;
  const region = { ...image.region(box), offset };
  if (dice.oneIn(2)) {
    world.call(dice, valid, cmd, 'copyBufferToImage', buffer.real, image.real, region);
    note([image, buffer], () => image.set(box, buffer.bytes.subarray(offset)));
  } else {
    world.call(dice, valid, cmd, 'copyImageToBuffer', image.real, buffer.real, region);
    note([image, buffer], () => buffer.bytes.set(image.get(box), offset));
  }
}

function copyImage({ world, cmd, note }, dice) {
  const source = world.pickImage(dice);
  const target = world.pickImage(dice, (each) => each.texelBytes === source.texelBytes);
  const from = source.randomBox(
    dice,
    target.randomBox(dice).size.map((size) => dice.below(size) + 1),
  );
  const to = target.randomBox(dice, from.size);
  const overlaps = source === target && boxesMeet(from, to);
  const valid = source.holds(from) && target.holds(to) && source.texelBytes === target.texelBytes && !overlaps;
  const blits = source.format === target.format && !source.is3d && !target.is3d && dice.oneIn(2);
  const options = { from: source.region(from), to: blits ? target.region(to) : target.origin(to) };
  if (blits) Object.assign(options, { flipX: dice.oneIn(2), flipY: dice.oneIn(2) });
  world.call(dice, valid, cmd, blits ? 'blit' : 'copyImage', source.real, target.real, options);
  note([source, target], () => target.set(to, source.get(from, options)));
}

function clear({ world, cmd, note }, dice) {
  const image = world.pickImage(dice);
  const [mipLevel, byte] = [dice.below(image.levels.length), dice.below(256)];
  const color = new Uint32Array(4).fill(image.format.includes('32') ? byte * 0x01010101 : byte);
  world.call(dice, image.alive, cmd, 'clearImage', image.real, color, { mipLevel });
  note([image], () => image.levels[mipLevel].bytes.fill(byte));
}

function mix({ world, cmd, note }, dice) {
  const source = world.pickBuffer(dice, (each) => each.size >= 4);
  const target = world.pickBuffer(dice, (each) => each !== source && each.size >= 4, true);
  const [from, to, { gain, addend }] = [bindable(source, dice), bindable(target, dice), constants(dice)];
  const options = { bind: { Source: from.value, Target: to.value, Plain: { addend } }, push: { gain } };
  const groups = dice.below(40);
  const uses = [source, target];
  if (dice.oneIn(3)) {
    const counts = world.pickBuffer(dice, (each) => each !== target && each.size >= 12, true);
    for (const [word, offset, size] of [
      [groups, 0, 4],
      [1, 4, 8],
    ]) {
      world.call(dice, counts.alive, cmd, 'fillBuffer', counts.real, word, { offset, size });
      note([counts], () => counts.words.fill(word, offset / 4, (offset + size) / 4));
    }
    options.indirect = counts.real;
  } else {
    options.groups = groups;
  }
  world.call(dice, from.valid && to.valid, cmd, 'dispatch', world.tools.mix, options);
  note(uses, () => {
    for (let i = 0; i < Math.min(groups * 4, to.words.length); i++) {
      to.words[i] = Math.imul(to.words[i], gain) + from.words[i % from.words.length] + addend;
    }
  });
}

function texels({ world, cmd, note }, dice) {
  const source = world.pickBuffer(dice, (each) => each.size >= 4 && each.size < 2000, true);
  const target = world.pickBuffer(dice, (each) => each !== source && each.size >= 4 && each.size < 2000, true);
  const [from, to] = [source, target].map((buffer) => {
    const { value, valid, words } = bindable(buffer, dice);
    const options = { format: 'r32uint', offset: value.offset, size: value.size };
    const view = {
      alive: true,
      words,
      real: world.call(dice, valid, world.gpu, 'createBufferView', buffer.real, options),
    };
    world.others.push(view);
    return view;
  });
  const groups = dice.below(20);
  world.call(dice, true, cmd, 'dispatch', world.tools.texels, { groups, bind: { source: from.real, target: to.real } });
  note([source, target, from, to], () => {
    for (let i = 0; i < Math.min(groups, to.words.length); i++) to.words[i] += from.words[i % from.words.length];
  });
}

function store({ world, cmd, note }, dice) {
  const source = world.pickImage(dice, isTexture, true);
  const target = world.pickImage(dice, (each) => isTexture(each) && each !== source, true);
  const mipLevel = dice.below(target.levels.length);
  const {
    size: [width, height, layers],
    words,
  } = target.levels[mipLevel];
  const [layer, { gain, addend }] = [dice.below(layers), constants(dice)];
  const view = { alive: true, real: world.call(dice, target.alive, target.real, 'createView', { mipLevel, layer }) };
  world.others.push(view);
  const bind = { source: { image: source.real, sampler: world.tools.sampler }, target: view.real, Plain: { addend } };
  const groups = [width, height].map((size) => Math.min(size, 12));
  world.call(dice, source.alive, cmd, 'dispatch', world.tools.store, { groups, bind, push: { gain } });
  note([source, target, view], () => {
    for (let y = 0; y < groups[1]; y++) {
      for (let x = 0, at = (layer * height + y) * width; x < groups[0]; x++, at++) {
        words[at] = Math.imul(words[at], gain) + fetcher(source)(x, y) + addend;
      }
    }
  });
}

/** Reads through tables, or now and then through a plain array, with indices that run past the end. */
function gather({ world, cmd, note }, dice) {
  const { gather: kernel, sampler } = world.tools;
  if (!kernel) return;
  const sources = world.pickTable(dice, 'buffers');
  // It is in no table of buffers, now or later, as the dispatch would then race with itself.
  const target = world.pickBuffer(dice, (each) => each.size >= 4 && !each.wasInTable, true);
  target.wasGathered = true;
  const array = dice.oneIn(3) && Array.from({ length: dice.below(3) }, () => world.pickImage(dice, isTexture, true));
  const pictures = array ? { elements: array } : world.pickTable(dice, 'images');
  const uses = [sources, target, ...(array || [pictures])];
  const bind = {
    sources: sources.real,
    pictures: array ? array.map(({ real }) => ({ image: real, sampler })) : pictures.real,
    Target: { buffer: target.real, size: target.words.byteLength },
  };
  const valid = uses.every(({ alive }) => alive);
  world.call(dice, valid, cmd, 'dispatch', kernel, { groups: 1, bind });
  for (const table of [sources, pictures]) world.recordedTables.add(table);
  note(uses, () => {
    for (let i = 0; i < Math.min(TABLE_LENGTH + 2, target.words.length); i++) {
      target.words[i] =
        (sources.elements[i]?.words[0] ?? 0) + Math.imul(pictures.elements[i]?.levels[0].words[0] ?? 0, 3);
    }
  });
}

function draw({ world, note }, dice, pass, { target, width, height, pixels }) {
  const { tools } = world;
  const writes = dice.oneIn(2);
  const source = world.pickImage(dice, (each) => isTexture(each) && each !== target, true);
  const instances = world.pickBuffer(dice, (each) => each.size >= 4);
  const extra = world.pickBuffer(dice, (each) => each.size >= 4 && each !== instances, true);
  const [part, { gain, addend }] = [bindable(extra, dice), constants(dice)];
  const [[x, w], [y, h]] = [spanIn(width, dice), spanIn(height, dice)];
  const instance = dice.below(instances.words.length + (dice.oneIn(20) ? 1 : 0) || 1);
  const indexed = dice.oneIn(2);
  const steps = {
    draw(pipeline, bind, push, scissor, buffer, first) {
      pass.setPipeline(pipeline);
      pass.bind(bind);
      pass.push(push);
      pass.setScissorRect(...scissor);
      pass.setVertexBuffer(0, buffer);
      if (!indexed) return pass.draw(3, 1, 0, first);
      pass.setIndexBuffer(tools.indices, 'uint16');
      pass.drawIndexed(3, 1, 0, 0, first);
    },
  };
  const bind = { source: { image: source.real, sampler: tools.sampler }, Extra: part.value, Plain: { addend } };
  const valid = source.alive && part.valid && instances.holds(instance * 4, 4);
  world.call(
    dice,
    valid,
    steps,
    'draw',
    writes ? tools.writing : tools.reading,
    bind,
    { gain },
    [x, y, w, h],
    instances.real,
    instance,
  );
  note([source, instances, extra], () => {
    const fetch = fetcher(source);
    for (let row = y; row < Math.min(y + h, height); row++) {
      for (let column = x; column < Math.min(x + w, width); column++) {
        const result = (Math.imul(fetch(column, row), gain) + instances.words[instance] + addend) >>> 0;
        pixels[row * width + column] = writes ? result : result ^ part.words[0];
        if (writes) part.words[0] += result;
      }
    }
  });
}

function render(recorder, dice) {
  const { world, cmd, note, atomically } = recorder;
  const target = world.pickImage(dice, isWords, true);
  const mipLevel = dice.below(target.levels.length);
  const {
    size: [width, height, slices],
    words,
  } = target.levels[mipLevel];
  const layer = dice.below(slices);
  const pixels = words.subarray(layer * width * height, (layer + 1) * width * height);
  const clear = dice.oneIn(2) ? Uint32Array.of(dice.below(2 ** 32), 0, 0, 0) : undefined;
  const discard = dice.oneIn(4);
  const drawAll = (pass) => {
    note([target], () => clear && pixels.fill(clear[0]));
    for (let count = dice.below(5); count > 0; count--) {
      if (dice.oneIn(25)) world.disposeOne(dice);
      recorder.maybeCatch(dice, () => draw(recorder, dice, pass, { target, width, height, pixels }));
    }
    note([target], () => discard && pixels.fill(0));
  };
  const steps = { render: (options) => cmd.render(options, drawAll) };
  atomically(() =>
    world.call(dice, target.alive, steps, 'render', {
      color: [{ image: target.real, mipLevel, layer, clear, discard }],
    }),
  );
}

function time(recorder, dice) {
  recorder.atomically(() => {
    recorder.cmd.time('part', () => {
      for (let count = dice.below(4); count > 0; count--)
        dice.pick([fill, mix, render, copyImage, gather])(recorder, dice);
    });
  });
}

const dispose = ({ world }, dice) => world.disposeOne(dice);

export const COMMANDS = {
  fill,
  copyBuffer,
  copyWithImage,
  copyImage,
  clear,
  mix,
  texels,
  store,
  gather,
  render,
  time,
  dispose,
};
export const COMMAND_WEIGHTS = {
  fill: 3,
  copyBuffer: 4,
  copyWithImage: 4,
  copyImage: 4,
  clear: 2,
  mix: 5,
  texels: 2,
  store: 3,
  gather: 4,
  render: 6,
  time: 1,
  dispose: 1,
};
