import { Buffer, Device, type Format, Image, openDevice, type PixelArray, Sampler, Table } from 'scoria';

const gpu = await openDevice();
const buffer = gpu.createBuffer({ size: 4 });
const sampler = gpu.createSampler();
const table = gpu.createTable({ length: 4 });
const imageOf = <F extends Format>(format: F): Image<F> => gpu.createImage({ width: 1, height: 1, format });
const image = imageOf('rgba8unorm');
const kernel = await gpu.createComputePipeline({ shader: '' });
const pipeline = await gpu.createGraphicsPipeline({ vertex: '' });

// Objects are told apart.
// @ts-expect-error An image is no command list.
await gpu.submit(image);
// @ts-expect-error A buffer is no sampler.
buffer satisfies Sampler;
// @ts-expect-error A table is no buffer.
table satisfies Buffer;
// @ts-expect-error A view is no image.
image.createView() satisfies Image;
// @ts-expect-error A graphics pipeline cannot be dispatched.
await gpu.submit((cmd) => cmd.dispatch(pipeline, { groups: 1 }));
// @ts-expect-error A kernel cannot draw.
await gpu.submit((cmd) => cmd.render({}, (pass) => pass.setPipeline(kernel)));
// @ts-expect-error A table holds resources, and no values.
table.set(0, { tint: [1, 0, 0] });
table.set(0, { image, sampler });
await gpu.submit((cmd) => cmd.dispatch(kernel, { groups: 1, bind: { table, buffer, block: { x: 1 } } }));

// Only a device makes them.
// @ts-expect-error Its constructor is private.
new Device();
// @ts-expect-error Its constructor is private.
new Buffer();
// @ts-expect-error Its constructor is private.
new Image();
// @ts-expect-error Its constructor is private.
new Sampler();
// @ts-expect-error Its constructor is private.
new Table();

// Internals are hidden.
// @ts-expect-error It has no such property.
void buffer.handle;
// @ts-expect-error It has no such property.
void image.shape;
// @ts-expect-error It has no such property.
void kernel.layout;

// A read has the array type of its format, where that is known.
(await image.read()).data satisfies Uint8Array;
(await imageOf('rgba16float').read({ x: 0 })).data satisfies Float32Array;
(await imageOf('r32sint').read()).data satisfies Int32Array;
(await imageOf('depth32float-stencil8').read()).data satisfies Float32Array;
(await imageOf('depth32float-stencil8').read({ aspect: 'stencil' })).data satisfies Uint8Array;
// @ts-expect-error Its texels are bytes.
(await image.read()).data satisfies Float32Array;
const anyImage: Image = image;
(await anyImage.read()).data satisfies PixelArray;
// @ts-expect-error Its format is not known.
(await anyImage.read()).data satisfies Uint8Array;
(await buffer.read()) satisfies Uint8Array;
(await buffer.read({ into: new Float32Array(1) })) satisfies Float32Array;

const unknown: unknown = image;
if (unknown instanceof Image) unknown.format satisfies Format;
