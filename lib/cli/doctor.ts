// `scoria doctor`: prints what doctor-report.ts finds.
import type { Command } from 'commander';
import { type AdapterReport, makeReport, type Problem, type Report } from './doctor-report.js';
import { toJson } from './json.js';

function describeAdapter({ limits, ...adapter }: AdapterReport): string[] {
  const probeFailure = adapter.imageProcessing?.probeFailure;
  const rows = {
    driver: `${adapter.driver}, Vulkan ${adapter.vulkanVersion}`,
    memory: `${(adapter.memoryBytes / 2 ** 30).toFixed(1)} GiB`,
    'shading rate': adapter.shadingRate?.path ?? 'unknown',
    'image processing': adapter.imageProcessing?.path ?? 'unknown',
    ...(probeFailure && { 'phase probe': `failed, so weighted sampling is emulated: ${probeFailure}` }),
    'largest image': `${limits.maxImageDimension2D} x ${limits.maxImageDimension2D}`,
    'storage buffers': `up to ${Math.round(limits.maxStorageBufferRange / 2 ** 20)} MiB`,
    'push constants': `${limits.maxPushConstantsSize} bytes`,
    workgroup: `${limits.maxComputeWorkGroupInvocations} invocations, ${limits.maxComputeSharedMemorySize} shared bytes`,
    'self-test': adapter.selfTest,
  };
  const lines = Object.entries(rows).map(([name, value]) => `  ${name.padEnd(18)}${value}`);
  return ['', `${adapter.name} (${adapter.type}${adapter.default ? ', the default' : ''})`, ...lines];
}

function describeReport(report: Report): string {
  const list = (title: string, items: Problem[]): string[] =>
    items.flatMap(({ problem, remedy }) => ['', `${title}: ${problem}`, `  ${remedy}`]);
  return [
    `scoria ${report.version} on Node ${report.node}, ${report.platform}`,
    `Cache: ${report.cache}`,
    ...(report.validationLayer ? ['The validation layer loads.'] : []),
    ...report.adapters.flatMap(describeAdapter),
    ...list('Note', report.notes),
    ...list('Problem', report.problems),
    ...(report.ok ? ['', 'No problems found.'] : []),
  ].join('\n');
}

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('list the adapters with their paths and limits, test each, and say how to mend what is missing')
    .option('--json', 'print the report as JSON, with every limit')
    .action(async ({ json }: { json?: boolean }) => {
      const report = await makeReport();
      console.log(json ? toJson(report) : describeReport(report));
      process.exitCode = report.ok ? 0 : 1;
    });
}
