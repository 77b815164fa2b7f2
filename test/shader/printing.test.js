import assert from 'node:assert/strict';
import { assertExit, runNode } from '../support/child.js';
import { useValidatedDevice } from '../support/device.js';

const HEAD = '#version 450\n#extension GL_EXT_debug_printf : require\n';

describe('debugPrintfEXT', () => {
  const lines = [];
  const t = useValidatedDevice({ onPrint: (text) => lines.push(text) });
  async function printed(source, options) {
    const kernel = await t.gpu.createComputePipeline({ shader: HEAD + source });
    await t.gpu.submit((cmd) => cmd.dispatch(kernel, { groups: 1, ...options }));
    return lines.splice(0);
  }

  it('formats as C does, with vectors', async () => {
    const cases = [
      ['"%d %u %x %#X %o %5i|%-3d|%03d\\n", -7, 7u, -1, 255, 8, 42, 1, -5', '-7 7 ffffffff 0XFF 10    42|1  |-05'],
      [
        '"%f %.1f %e %+g %g %g %G", 1.5, -0.3, 1234.5, 0.25, 1e6, 100.0, 1e-5',
        '1.500000 -0.3 1.234500e+03 +0.25 1e+06 100 1E-05',
      ],
      ['"%1.2v3f; %v2d; %d", vec3(1, 2, 3), ivec2(-1, 2), true', '1.00, 2.00, 3.00; -1, 2; 1'],
      ['"100%% %f %d", uintBitsToFloat(0x7f800000u)', '100% inf %d'],
      ['"%.f %.2f", 1.75, 4722366482869645213696.0', '2 4722366482869645213696.00'],
      ['"%.f %.f %.f %.2f %.2f %.1f", 0.5, 1.5, 2.5, 0.125, 0.375, 0.85', '0 2 2 0.12 0.38 0.9'],
      ['"%.1e %.2g %.1g %g", 125.0, 12.5, 25.0, 100000.5', '1.2e+02 12 2e+01 100000'],
      ['"plain"', 'plain'],
    ];
    const source = `void main() { ${cases.map(([args]) => `debugPrintfEXT(${args});`).join('\n')} }`;
    assert.deepEqual(
      await printed(source),
      cases.map(([, text]) => text),
    );
  });

  it('prints narrow and wide types', async () => {
    const source = `#extension GL_EXT_shader_explicit_arithmetic_types : require
      void main() { debugPrintfEXT("%lu %ld %.10f %d", 0xffffffffffffffffUL, -5L, 1.0LF / 3, int16_t(-3)); }`;
    assert.deepEqual(await printed(source), ['18446744073709551615 -5 0.3333333333 -3']);
  });

  it("leaves the shader's own work and bindings alone, and says when the log is full", async () => {
    const source = `layout(local_size_x = 64) in;
      layout(binding = 0) buffer Count { uint count; };
      void main() { debugPrintfEXT("%u %u", atomicAdd(count, 1), 9u); }`;
    const Count = t.own(t.gpu.createBuffer({ size: 4 }));
    const many = await printed(source, { groups: 1000, bind: { Count } });
    assert.match(many.pop(), /left out/);
    assert.equal(new Set(many.filter((line) => /^\d+ 9$/.test(line))).size, Math.floor(65536 / 3));
    const few = await printed(source, { bind: { Count } });
    assert.deepEqual(
      few.sort(),
      Array.from({ length: 64 }, (_, i) => `${64_000 + i} 9`),
    );
  });

  it('prints from each stage of a draw, on each shading-rate path, for each submit of a list', async () => {
    await t.eachPath('shadingRate', async (gpu) => {
      const pipeline = await gpu.createGraphicsPipeline({
        vertex: `${HEAD} void main() {
          debugPrintfEXT("vertex %d", gl_VertexIndex);
          gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1); }`,
        fragment: `${HEAD} layout(location = 0) out vec4 color;
          void main() { debugPrintfEXT("%.1v2f", gl_FragCoord.xy); color = vec4(1); }`,
        targets: [{ format: 'rgba8unorm' }],
        shadingRate: { palette: ['2x2'] },
      });
      const image = t.own(gpu.createImage({ width: 2, height: 2, format: 'rgba8unorm' }));
      const list = gpu.createCommandList((cmd) =>
        cmd.render({ color: [{ image }] }, (pass) => pass.setPipeline(pipeline).draw(3)),
      );
      for (let i = 0; i < 2; i++) {
        await gpu.submit(list);
        assert.deepEqual([...new Set(lines.splice(0))].sort(), ['1.0, 1.0', 'vertex 0', 'vertex 1', 'vertex 2']);
      }
    });
  });

  it('reaches the console of a default device', async () => {
    const script = `import { openDevice } from 'scoria';
      const gpu = await openDevice();
      const kernel = await gpu.createComputePipeline({ shader: process.argv[1] });
      void gpu.submit((cmd) => cmd.dispatch(kernel, { groups: 1 }));
      await gpu.dispose();`;
    const child = await runNode([
      '--input-type=module',
      '-e',
      script,
      `${HEAD}void main() { debugPrintfEXT("six is %d", 6); }`,
    ]);
    assertExit(child);
    assert.equal(child.stdout, 'six is 6\n');
  });
});
