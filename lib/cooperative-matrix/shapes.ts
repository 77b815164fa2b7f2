// The sizes and types of matrix that an adapter can multiply.
import * as vk from '../binding/vk.js';
import type { ExtensionHost } from '../core/index.js';

/** One way to work out `a * b + c`, where `a` is m by k and `b` is k by n. The types have names such as `'float16'`. */
export interface MatrixShape {
  readonly m: number;
  readonly n: number;
  readonly k: number;
  readonly a: string;
  readonly b: string;
  readonly c: string;
  readonly result: string;
  readonly saturates: boolean;
  readonly scope: 'subgroup' | 'workgroup';
  /** Whether any multiples of `m`, `n` and `k` will do, as in `GL_NV_cooperative_matrix2`. */
  readonly flexible: boolean;
  /** For the scope `'workgroup'`: the number of invocations that the workgroup must have. */
  readonly workgroupInvocations: number | undefined;
}

const TYPE_NAMES: Partial<Record<number, string>> = {
  [vk.COMPONENT_TYPE_FLOAT16_KHR]: 'float16',
  [vk.COMPONENT_TYPE_FLOAT32_KHR]: 'float32',
  [vk.COMPONENT_TYPE_FLOAT64_KHR]: 'float64',
  [vk.COMPONENT_TYPE_SINT8_KHR]: 'int8',
  [vk.COMPONENT_TYPE_SINT16_KHR]: 'int16',
  [vk.COMPONENT_TYPE_SINT32_KHR]: 'int32',
  [vk.COMPONENT_TYPE_SINT64_KHR]: 'int64',
  [vk.COMPONENT_TYPE_UINT8_KHR]: 'uint8',
  [vk.COMPONENT_TYPE_UINT16_KHR]: 'uint16',
  [vk.COMPONENT_TYPE_UINT32_KHR]: 'uint32',
  [vk.COMPONENT_TYPE_UINT64_KHR]: 'uint64',
  // These are newer than Debian 13's headers.
  1000141000: 'bfloat16',
  1000491002: 'floate4m3',
  1000491003: 'floate5m2',
};

type Types = Readonly<Record<'AType' | 'BType' | 'CType' | 'ResultType' | 'scope', number>> & {
  readonly saturatingAccumulation: boolean;
};

function shapeOf(types: Types, [m, n, k]: number[], flexible: boolean, invocations: number): MatrixShape {
  const [a, b, c, result] = [types.AType, types.BType, types.CType, types.ResultType].map(
    (type) => TYPE_NAMES[type] ?? String(type),
  );
  const scope = types.scope === vk.SCOPE_WORKGROUP_KHR ? 'workgroup' : 'subgroup';
  const saturates = types.saturatingAccumulation;
  return Object.freeze({
    m,
    n,
    k,
    a,
    b,
    c,
    result,
    saturates,
    scope,
    flexible,
    workgroupInvocations: invocations || undefined,
  });
}

export function queryShapes(host: ExtensionHost): readonly MatrixShape[] {
  const fixed = host.queryAdapter('vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR').pProperties;
  const flexible = host.features.has('cooperativeMatrixFlexibleDimensions')
    ? host.queryAdapter('vkGetPhysicalDeviceCooperativeMatrixFlexibleDimensionsPropertiesNV').pProperties
    : [];
  return Object.freeze([
    ...fixed.map((each) => shapeOf(each, [each.MSize, each.NSize, each.KSize], false, 0)),
    ...flexible.map((each) =>
      shapeOf(each, [each.MGranularity, each.NGranularity, each.KGranularity], true, each.workgroupInvocations),
    ),
  ]);
}
