import type { Command } from 'commander';
import { checkImageProcessing, type ConformanceReport } from '../index.js';
import { toJson } from './json.js';
import { withDevice } from './with-device.js';

type Report = ConformanceReport & Record<'adapter' | 'driver', string>;

function describeReport({ adapter, driver, phaseRule, checks, tolerance, passed }: Report): string {
  const width = Math.max(...checks.map(({ name }) => name.length)) + 2;
  const rows = checks.flatMap((check) => [
    `${check.name.padEnd(width)}${check.path.padEnd(10)}${check.error.toExponential(1).padEnd(10)}${check.passed ? 'ok' : 'FAILED'}`,
    ...(check.passed ? [] : [`  ${check.worst}`]),
  ]);
  const allEmulated = checks.every(({ path }) => path === 'emulated');
  return [
    `${adapter} (${driver})`,
    `Phase rule: ${phaseRule}`,
    '',
    `${'instruction'.padEnd(width)}path      error`,
    ...rows,
    '',
    passed ? `Passed, within ${tolerance}.` : 'Failed.',
    ...(allEmulated ? ["Every instruction was emulated, so this says nothing of an Adreno's own."] : []),
  ].join('\n');
}

export function addConformanceCommand(program: Command): void {
  program
    .command('conformance')
    .description("compare each image-processing instruction's pixels with the specification")
    .option('--adapter <name>', "part of an adapter's name, 'software' or 'hardware'")
    .option('--json', 'print the report as JSON')
    .action(async ({ adapter, json }: { adapter?: string; json?: boolean }) => {
      const report = await withDevice({ adapter }, async (gpu) => ({
        adapter: gpu.adapter.name,
        driver: gpu.adapter.driver,
        ...(await checkImageProcessing(gpu)),
      }));
      console.log(json ? toJson(report) : describeReport(report));
      process.exitCode = report.passed ? 0 : 1;
    });
}
