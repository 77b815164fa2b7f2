import { FULL_SCREEN } from '../support/shaders.js';

export const glsl = (body) => `#version 460\n${body}`;

/** A vertex shader that places its vertices at these clip coordinates. */
export function vertexAt(points, more = '') {
  const list = points.map(([x, y, z = 0]) => `vec4(${x}, ${y}, ${z}, 1)`).join(', ');
  return glsl(`void main() { gl_Position = vec4[](${list})[gl_VertexIndex]; ${more} }`);
}

/** A fragment shader whose one output is `value`. */
export function fragmentOf(type, value, declarations = '') {
  return glsl(`${declarations}\nlayout(location = 0) out ${type} result;\nvoid main() { result = ${value}; }`);
}

export const ONE = fragmentOf('uint', '1u');

/** Rows of digits, for a small picture of one channel. */
export async function rowsOf(image, region) {
  const { width, data } = await image.read(region);
  return data.join('').match(new RegExp(`.{${width}}`, 'g'));
}

export async function valuesOf(image, region) {
  return [...(await image.read(region)).data];
}

export async function wordsOf(buffer, Type = Uint32Array) {
  return [...new Type((await buffer.read()).buffer)];
}

export function createPipeline(gpu, { format = 'r8uint', ...options } = {}) {
  return gpu.createGraphicsPipeline({ vertex: FULL_SCREEN, fragment: ONE, targets: [{ format }], ...options });
}

/** Runs one pass that starts with `pipeline` set. By default it draws three vertices. */
export function drawInto(gpu, targets, pipeline, record = (pass) => pass.draw(3)) {
  return gpu.submit((cmd) => {
    cmd.render(targets, (pass) => {
      pass.setPipeline(pipeline);
      record(pass);
    });
  });
}

/** Draws with a new pipeline into a new image, and gives the image for the caller to dispose. */
export async function draw(gpu, { size: [width, height] = [4, 4], format = 'r8uint', ...options }, record) {
  const pipeline = await createPipeline(gpu, { format, ...options });
  const image = gpu.createImage({ width, height, format });
  await drawInto(gpu, { color: [{ image }] }, pipeline, record);
  return image;
}

/** The values of GLSL expressions, each converted to a float, in a compute shader with these declarations. */
export async function evaluate(gpu, declarations, expressions, { bind, push, ...options } = {}) {
  const source = glsl(`${declarations}
    layout(binding = 15) writeonly buffer Results { float results[]; };
    void main() { ${expressions.map((each, i) => `results[${i}] = float(${each});`).join('\n')} }`);
  const kernel = await gpu.createComputePipeline({ shader: { source, ...options } });
  const Results = gpu.createBuffer({ size: expressions.length * 4 });
  try {
    await gpu.submit((cmd) => cmd.dispatch(kernel, { groups: 1, bind: { ...bind, Results }, push }));
    return await wordsOf(Results, Float32Array);
  } finally {
    Results.dispose();
  }
}

export const range = (length, first = 0) => Array.from({ length }, (_, i) => first + i);
