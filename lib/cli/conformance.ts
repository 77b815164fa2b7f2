// `scoria conformance`: checks and times the image-processing instructions on one adapter.
import type { Command } from 'commander';
import { TIMED_WORK, timeInstructions } from '../image-processing/conformance/timing.js';
import { checkImageProcessing, type ConformanceCheck, type ConformanceReport, type Device } from '../index.js';
import { packageVersion } from '../runtime/index.js';
import { toJson } from './json.js';
import { withDevice } from './with-device.js';

interface TimedCheck extends ConformanceCheck {
  readonly milliseconds: number | undefined;
  /** Only where the path is the driver's own. */
  readonly emulatedMilliseconds: number | undefined;
}

interface Report extends ConformanceReport, Record<'version' | 'node' | 'platform' | 'adapter' | 'driver', string> {
  readonly vulkanVersion: string;
  readonly imageProcessing: Device['imageProcessing'];
  /** The side of the picture that was timed. */
  readonly timedSize: number;
  readonly checks: readonly TimedCheck[];
}

async function makeReport(gpu: Device): Promise<Report> {
  const { adapter, imageProcessing } = gpu;
  const found = await checkImageProcessing(gpu);
  const timedSize = adapter.type === 'software' ? 64 : 1024;
  const own = await timeInstructions(gpu, timedSize);
  const emulated =
    imageProcessing.path === 'qcom'
      ? await withDevice({ adapter, imageProcessing: 'emulated' }, (other) => timeInstructions(other, timedSize))
      : {};
  return {
    version: packageVersion(),
    node: process.versions.node,
    platform: `${process.platform}-${process.arch}`,
    adapter: adapter.name,
    driver: adapter.driver,
    vulkanVersion: adapter.vulkanVersion,
    imageProcessing,
    timedSize,
    ...found,
    checks: found.checks.map((check) => ({
      ...check,
      milliseconds: own[check.name],
      emulatedMilliseconds: check.path === 'qcom' ? emulated[check.name] : undefined,
    })),
  };
}

function describeChecks(checks: readonly TimedCheck[]): string[] {
  const width = Math.max(...checks.map(({ name }) => name.length)) + 2;
  const row = (name: string, ...cells: string[]): string =>
    (name.padEnd(width) + cells.map((cell) => cell.padEnd(10)).join('')).trimEnd();
  return [
    row('instruction', 'path', 'error', 'result', 'ms', 'ms if emulated'),
    ...checks.flatMap(({ name, path, error, passed, worst, milliseconds, emulatedMilliseconds }) => {
      const times = [milliseconds, emulatedMilliseconds].map((time) => time?.toFixed(3) ?? '-');
      return [
        row(name, path, error.toExponential(1), passed ? 'ok' : 'FAILED', ...times),
        ...(passed ? [] : [`  ${worst}`]),
      ];
    }),
  ];
}

function describeReport(report: Report): string {
  const { checks, timedSize } = report;
  const { probeFailure } = report.imageProcessing;
  const allEmulated = checks.every(({ path }) => path === 'emulated');
  return [
    `scoria ${report.version} on Node ${report.node}, ${report.platform}`,
    `${report.adapter} (${report.driver}, Vulkan ${report.vulkanVersion})`,
    `Phase rule: ${report.phaseRule}`,
    ...(probeFailure ? [`The probe failed on the driver's own weighted sampling: ${probeFailure}`] : []),
    '',
    ...describeChecks(checks),
    '',
    `Times are for every pixel of ${timedSize}x${timedSize}, with ${TIMED_WORK}.`,
    report.passed ? `Passed, within ${report.tolerance}.` : 'Failed.',
    allEmulated
      ? "Every instruction was emulated, so this says nothing of an Adreno's own."
      : "Please send this report, or that of --json, to scoria's maintainers, whether it passed or not.",
  ].join('\n');
}

export function addConformanceCommand(program: Command): void {
  program
    .command('conformance')
    .description("compare each image-processing instruction's pixels with the specification, and time it")
    .option('--adapter <name>', "part of an adapter's name, 'software' or 'hardware'")
    .option('--json', 'print the report as JSON')
    .action(async ({ adapter, json }: { adapter?: string; json?: boolean }) => {
      const report = await withDevice({ adapter }, makeReport);
      console.log(json ? toJson(report) : describeReport(report));
      process.exitCode = report.passed ? 0 : 1;
    });
}
