import assert from 'node:assert/strict';
import { assertInvalid, useValidatedDevice } from '../support/device.js';
import { needViews } from '../support/skip.js';
import { createPipeline, drawInto, fragmentOf, glsl, range, valuesOf } from './support.js';

const MULTIVIEW = '#extension GL_EXT_multiview : require';
/** A slanted triangle, which each eye sees shifted. */
const vertexFor = (eye) =>
  glsl(`${MULTIVIEW}
    layout(push_constant) uniform Push { int given; };
    layout(location = 0) out vec2 at;
    void main() {
      at = vec2[](vec2(-0.9, -0.7), vec2(0.6, -0.9), vec2(-0.2, 0.8))[gl_VertexIndex] + 0.3 * (${eye} + 0 * given);
      gl_Position = vec4(at, 0.5 + 0.3 * at.x, 1);
    }`);
const fragmentFor = (eye) =>
  fragmentOf(
    'vec4',
    `vec4(at, ${eye}, 1)`,
    `${MULTIVIEW}\nlayout(push_constant) uniform Push { int given; };\nlayout(location = 0) in vec2 at;`,
  );

describe('a pass with views', () => {
  const t = useValidatedDevice();
  before(function () {
    needViews(this, t.gpu);
  });
  const eyeIndex = (views) =>
    createPipeline(t.gpu, { views, fragment: fragmentOf('uint', '10 + gl_ViewIndex', MULTIVIEW) });
  const layered = (layers) => t.createImage({ width: 1, height: 1, layers, format: 'r8uint' });

  it('equals one pass for each eye, byte for byte, with depth and a resolve', async () => {
    const state = {
      format: 'rgba8unorm',
      samples: 4,
      depthStencil: { format: 'depth32float', depthCompare: 'less', depthWriteEnabled: true },
    };
    const render = async (eye, layers, views, given) => {
      const pipeline = await createPipeline(t.gpu, {
        ...state,
        views,
        vertex: vertexFor(eye),
        fragment: fragmentFor(eye),
      });
      const [[image, resolve], [depth, depths]] = ['rgba8unorm', 'depth32float'].map((format) =>
        [4, 1].map((samples) => t.createImage({ width: 33, height: 21, layers, format, samples })),
      );
      const targets = {
        views,
        color: [{ image, resolve, clear: [0, 0, 1, 1] }],
        depth: { image: depth, resolve: depths, clear: 1 },
      };
      await drawInto(t.gpu, targets, pipeline, (pass) => {
        pass.push({ given });
        // Enough draws to be split into segments.
        for (let i = 0; i < 8000; i++) pass.draw(i % 4000 === 0 ? 3 : 0);
      });
      return Promise.all(
        range(layers).map((layer) => Promise.all([resolve, depths].map((each) => valuesOf(each, { layer })))),
      );
    };
    const stereo = await render('gl_ViewIndex', 2, 2, 0);
    assert.deepEqual(stereo, [
      ...(await render('given', 1, undefined, 0)),
      ...(await render('given', 1, undefined, 1)),
    ]);
    assert.notDeepEqual(stereo[0], stereo[1]);
  });

  it('starts at a layer, or at that of a view, and leaves the other layers alone', async () => {
    const [image, pipeline] = [layered(6), await eyeIndex(2)];
    await drawInto(t.gpu, { views: 2, color: [{ image, layer: 1, clear: [1, 0, 0, 0] }] }, pipeline);
    await drawInto(t.gpu, { views: 2, color: [{ image: image.createView({ layer: 3, layers: 3 }) }] }, pipeline);
    assert.deepEqual(await valuesOf(image), [0, 10, 11, 10, 11, 0]);
  });

  it('refuses too few layers, a pipeline with other views, and gl_Layer', async () => {
    const pipeline = await eyeIndex(2);
    const into = (image, views) => drawInto(t.gpu, { views, color: [{ image }] }, pipeline);
    await assertInvalid(() => into(layered(1), 2), 'color[0].image', { message: /a layer for each view/ });
    for (const views of [undefined, 3])
      await assertInvalid(() => into(layered(3), views), 'pipeline', { message: /views: 2/ });
    for (const views of [0, 33, 1.5]) await assertInvalid(() => into(layered(2), views), 'views');
    await assertInvalid(() => eyeIndex(undefined), 'views', { message: /gl_ViewIndex/ });
    await assertInvalid(() => createPipeline(t.gpu, { views: 2, fragment: fragmentOf('uint', 'gl_Layer') }), 'views', {
      vuid: '06059',
    });
  });
});

describe('a primitive', () => {
  const t = useValidatedDevice();
  const culled = glsl(`void main() {
    gl_Position = vec4((gl_VertexIndex & 1) * 4 - 1, (gl_VertexIndex & 2) * 2 - 1, 0, 1);
    gl_CullDistance[0] = 1.0;
  }`);
  const acrossCentre = glsl(
    'void main() { gl_Position = vec4(vec2[](vec2(-1, 0), vec2(1, 0), vec2(0, 1))[gl_VertexIndex], 0, 1); }',
  );
  const kinds = {
    'is clipped': {},
    'has a cull distance': { vertex: culled },
    'is outlined': { vertex: acrossCentre, primitive: { polygonMode: 'line' } },
  };

  for (const [kind, options] of Object.entries(kinds)) {
    it(`that ${kind} reaches every view, or is refused on a driver that would draw only the first`, async () => {
      const image = t.createImage({ width: 1, height: 1, layers: 2, format: 'r8uint' });
      const outcome = await createPipeline(t.gpu, { views: 2, ...options }).then(
        (pipeline) => drawInto(t.gpu, { views: 2, color: [{ image }] }, pipeline).then(() => valuesOf(image)),
        (error) => error.message,
      );
      assert.match(String(outcome), /^1,1$|into the first of several `views` only/);
    });
  }
});
