// Mesh shading: a task shader culls meshlets by their bounds and normals. support/meshlets.ts has the scene and the draw.
import type { Example } from './support/example.js';
import { cameraFor, createField, MESHLETS, TRIANGLES } from './support/meshlets.js';

const [WIDTH, HEIGHT] = [800, 600];
const RINGS = 8;
const MESH_INVOCATIONS = 32;

export default {
  summary: 'meshlets that a task shader culls; on the right, what is left of them, seen from elsewhere',
  features: ['meshShader'],
  async run(context): Promise<void> {
    const { gpu } = context;
    const field = await createField(gpu);
    const size = { width: WIDTH * 2, height: HEIGHT };
    const frame = gpu.createImage({ ...size, format: 'rgba8unorm' });
    const depth = { image: gpu.createImage({ ...size, format: 'depth32float' }), clear: 1, discard: true };
    const { counts } = await gpu.submit((cmd) => {
      cmd.render({ color: [{ image: frame, clear: [0.07, 0.08, 0.11, 1] }], depth }, (pass) => {
        pass.setViewport(0, 0, WIDTH, HEIGHT);
        pass.count('view', () => field.draw(pass, cameraFor(WIDTH / HEIGHT), RINGS));
        pass.setViewport(WIDTH, 0, WIDTH, HEIGHT);
        field.draw(pass, cameraFor(WIDTH / HEIGHT, [-9, 24, -15]), RINGS);
      });
    });
    const kept = counts.view.meshShaderInvocations / MESH_INVOCATIONS;
    console.log(`  ${MESHLETS * RINGS ** 2} meshlets, with ${TRIANGLES * RINGS ** 2} triangles`);
    if (!Number.isNaN(kept)) console.log(`  ${kept} of them are in view and face the camera`);
    await context.save('meshlets', frame);
  },
} satisfies Example;
