// Shaders that really use each capability of a default device. Each may read `wild`, an index that is far out of range,
// and `one`, and stores to `result`. `resources` in capabilities.test.js has what their bindings are named after.
const extensions = (...names) => names.map((name) => `#extension GL_${name} : require\n`).join('');
/** Declares bindings from 1 on. Text before a `|` goes into the layout qualifier. */
const uniform = (...declarations) =>
  declarations
    .map((text, at) => {
      const [declaration, ...qualifiers] = text.split('|').reverse();
      return `layout(${[`binding = ${at + 1}`, ...qualifiers].join(', ')}) uniform ${declaration};`;
    })
    .join('\n');
const use = (stage, head, body) => ({ stage, head, body });
const compute = (head, body) => use('compute', head, body);
const fragment = (head, body) => use('fragment', head, body);

const TYPES = extensions('EXT_shader_explicit_arithmetic_types');
const SUBGROUPS = extensions(
  ...['vote', 'arithmetic', 'ballot', 'shuffle', 'shuffle_relative', 'clustered', 'quad'].map(
    (name) => `KHR_shader_subgroup_${name}`,
  ),
);
const SUBGROUP_SUM = `result = float(subgroupAny(one > 0)) + subgroupAdd(one) + subgroupBallot(true).x
  + subgroupBroadcast(one, wild) + subgroupShuffle(one, wild) + subgroupShuffleUp(one, wild) + subgroupShuffleXor(one, wild)
  + subgroupClusteredAdd(one, 2) + subgroupBallotBitCount(uvec4(wild)) + float(subgroupBallotBitExtract(uvec4(one), wild));`;
const ARRAYS = `${extensions('EXT_nonuniform_qualifier')}
  ${uniform('sampler2D textures[2]', 'r32f| image2D storages[2]', 'Uniforms { float u; } uniforms[2]')}
  layout(binding = 4) buffer Buffers { float b; } buffers[2];`;
const indexArrays = (at) =>
  `result = textureLod(textures[${at}], vec2(0), 0).x + imageLoad(storages[${at}], ivec2(0)).x + uniforms[${at}].u + buffers[${at}].b;`;
const floatControl = (mode, capability) =>
  compute(
    `${extensions('EXT_spirv_intrinsics')} spirv_execution_mode(capabilities = [${capability}], ${mode}, 32);`,
    'result = float(one) / wild;',
  );

export const USES = {
  matrices: compute('', 'mat3 m = mat3(one); result = (m * m)[wild][wild];'),
  '1D images': compute(
    uniform('sampler1D line', 'r32f| image1D storageLine'),
    'imageStore(storageLine, wild, vec4(1)); result = texelFetch(line, wild, wild).x + imageLoad(storageLine, wild).x;',
  ),
  'image queries': fragment(
    uniform('sampler2D plain'),
    'result = textureSize(plain, wild).x + textureQueryLevels(plain) + textureQueryLod(plain, vec2(wild)).x;',
  ),
  'cube arrays': compute(
    uniform('samplerCubeArray cubes', 'r32f| imageCubeArray storageCubes'),
    'result = textureLod(cubes, vec4(wild), wild).x + imageLoad(storageCubes, ivec3(wild)).x;',
  ),
  'multisampled images': compute(
    uniform('sampler2DMS samples'),
    'result = texelFetch(samples, ivec2(0), wild).x + texelFetch(samples, ivec2(0), -wild).x;',
  ),
  'multisampled storage': compute(
    uniform('r32f| image2DMSArray storageSamples'),
    'imageStore(storageSamples, ivec3(0), wild, vec4(1)); result = imageLoad(storageSamples, ivec3(0), wild).x;',
  ),
  'storage formats': compute(
    uniform('writeonly image2D storage', 'rg16f| image2D halves'),
    'imageStore(storage, ivec2(wild), imageLoad(halves, ivec2(wild)));',
  ),
  'loads with no format': {
    ...compute(
      extensions('EXT_shader_image_load_formatted') + uniform('image2D storage'),
      'result = imageLoad(storage, ivec2(wild)).x;',
    ),
    feature: 'shaderStorageImageReadWithoutFormat',
  },
  gathers: compute(uniform('sampler2D plain'), 'result = textureGatherOffset(plain, vec2(0), ivec2(wild)).x;'),
  'a least level of detail': fragment(
    extensions('ARB_sparse_texture_clamp') + uniform('sampler2D plain'),
    'result = textureClampARB(plain, vec2(0), wild).x + textureGradClampARB(plain, vec2(0), vec2(1), vec2(1), wild).x;',
  ),
  residency: fragment(
    extensions('ARB_sparse_texture2') + uniform('sampler2D plain', 'r32f| image2D storage'),
    `vec4 a, b, c;
     result = sparseTextureARB(plain, vec2(0), a) + sparseTextureGatherARB(plain, vec2(0), b) + sparseImageLoadARB(storage, ivec2(wild), c) + a.x + b.x + c.x;`,
  ),
  'texel buffers': compute(
    uniform('samplerBuffer texels[2]', 'r32f| imageBuffer storageTexels[2]') +
      `\n${extensions('EXT_nonuniform_qualifier')}`,
    'result = texelFetch(texels[nonuniformEXT(wild)], 0).x + imageLoad(storageTexels[nonuniformEXT(wild)], 0).x;',
  ),
  'input attachments': fragment(
    extensions('EXT_nonuniform_qualifier') + uniform('input_attachment_index = 0| subpassInput inputs[2]'),
    'result = subpassLoad(inputs[nonuniformEXT(wild)]).x;',
  ),
  'dynamic indices': compute(ARRAYS, indexArrays('wild')),
  'non-uniform indices': compute(ARRAYS, indexArrays('nonuniformEXT(wild)')),
  'wide and narrow types': compute(
    TYPES,
    'result = float(double(one) / wild) + float(int64_t(wild) / (one - 1)) + int16_t(wild) % int16_t(one - 1) + int8_t(wild) / int8_t(one - 1) + float16_t(one);',
  ),
  'narrow storage': compute(
    `${TYPES} ${uniform('Narrow { float16_t h; uint8_t b; } narrow')}
     layout(binding = 2) buffer Bytes { float16_t first; uint8_t bytes[]; };
     layout(push_constant) uniform Push { float16_t pushedHalf; uint8_t pushedByte; };`,
    'bytes[wild] = narrow.b; first = narrow.h; result = pushedHalf + float(pushedByte) + float(bytes[wild]);',
  ),
  'narrow outputs': fragment(`${TYPES} layout(location = 0) out f16vec4 colour;`, 'colour = f16vec4(one);'),
  '64-bit atomics': compute(
    `${TYPES}${extensions('EXT_shader_atomic_int64')} layout(binding = 1) buffer Bytes { uint64_t counts[]; }; shared uint64_t count;`,
    'result = float(atomicAdd(counts[wild], 1ul) + atomicMax(count, 1ul));',
  ),
  'the memory model': compute(
    `#pragma use_vulkan_memory_model\n${extensions('KHR_memory_scope_semantics')} layout(binding = 1) buffer Bytes { uint counts[]; };`,
    'result = atomicLoad(counts[wild], gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire);',
  ),
  'variable pointers': compute(
    '#pragma use_variable_pointers\nlayout(binding = 1) buffer Bytes { uint counts[]; };',
    'result = counts[wild];',
  ),
  'subgroups in compute': compute(SUBGROUPS, `${SUBGROUP_SUM} result += subgroupQuadBroadcast(one, wild);`),
  'subgroups in vertices': use('vertex', SUBGROUPS, SUBGROUP_SUM),
  'dot products': compute(
    `${TYPES}${extensions('EXT_spirv_intrinsics')}
     spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6016, 6017, 6018, 6019], id = 4450)
     int dotOf(i8vec4 a, i8vec4 b);`,
    'result = dotOf(i8vec4(wild), i8vec4(one));',
  ),
  'device groups': compute(extensions('EXT_device_group'), 'result = gl_DeviceIndex;'),
  'kept denormals': floatControl(4459, 4464),
  'flushed denormals': floatControl(4460, 4465),
  'signed zeros': floatControl(4461, 4466),
  'rounding to even': floatControl(4462, 4467),
  'rounding to zero': floatControl(4463, 4468),
  derivatives: fragment(
    extensions('EXT_demote_to_helper_invocation'),
    'if (one == 0) demote; result = dFdxFine(gl_FragCoord.x) + dFdyCoarse(gl_FragCoord.y);',
  ),
  samples: fragment(
    'layout(location = 0) in vec2 uv;',
    'result = gl_SampleID + gl_SampleMaskIn[wild] + interpolateAtSample(uv, wild).x + interpolateAtOffset(uv, vec2(wild)).x;',
  ),
  multiview: use('vertex', extensions('EXT_multiview'), 'result = gl_ViewIndex;'),
  'vertex built-ins': use(
    'vertex',
    `${extensions('ARB_shader_draw_parameters', 'ARB_shader_viewport_layer_array')} out float gl_ClipDistance[2], gl_CullDistance[2];`,
    `gl_ClipDistance[0] = gl_CullDistance[0] = gl_ClipDistance[wild] = gl_CullDistance[wild] = 1;
     gl_Layer = gl_ViewportIndex = wild; result = gl_DrawIDARB + gl_BaseVertexARB;`,
  ),
  geometry: use(
    'geometry',
    'layout(triangles) in; layout(points, max_vertices = 1) out;',
    'for (int i = 0; i < 99; i++) { gl_Position = gl_in[wild].gl_Position; gl_PointSize = gl_Layer = gl_ViewportIndex = wild; EmitVertex(); }',
  ),
  tessellation: use(
    'tessellationEvaluation',
    'layout(triangles, point_mode) in;',
    'gl_Position = gl_in[wild].gl_Position; gl_PointSize = wild; result = gl_TessLevelOuter[wild];',
  ),
};
