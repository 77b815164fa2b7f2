/** JSON has neither bigints, which Vulkan's 64-bit limits are, nor infinities. */
function jsonValue(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return Number(value);
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}

export function toJson(report: object): string {
  return JSON.stringify(report, jsonValue, 2);
}
