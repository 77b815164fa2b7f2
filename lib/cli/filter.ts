// `scoria filter`: files in, files out.
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { ValidationError } from '../base/errors.js';
import { removeUnfinishedFiles } from '../base/files.js';
import {
  type EncodeOptions,
  FILE_FORMATS,
  type FileInfo,
  type Filter,
  filter,
  type FilterInput,
  FITS,
  RESIZE_KERNELS,
  type ResizeOptions,
} from '../filters/index.js';
import { checkBackground } from '../filters/steps/background.js';
import type { Device } from '../index.js';
import { filterInPlace } from './filter-in-place.js';
import { type Job, type Placement, planJobs } from './filter-jobs.js';
import { withDevice } from './with-device.js';

interface Flags extends Placement, EncodeOptions, Pick<ResizeOptions, 'fit' | 'kernel' | 'withoutEnlargement'> {
  gamma?: boolean;
  shrinkOnLoad?: boolean;
  maxPixels?: number;
  adapter?: string;
  quiet?: boolean;
}

type Step = (picture: Filter, flags: Flags) => Filter;

const EXAMPLES = `
Steps run in the order in which they are given, in linear light.

Examples:
  scoria filter photo.jpg --resize 1600 --sharpen 1 -o small.jpg
  scoria filter *.png --resize 256x256 --fit cover --format webp -o thumbnails/`;

/** The numbers that a pattern's groups match. */
function parseNumbers(text: string, pattern: RegExp, example: string): (number | undefined)[] {
  const groups: (string | undefined)[] | undefined = pattern.exec(text)?.slice(1);
  if (!groups?.some(Boolean)) throw new InvalidArgumentError(`Expected something like ${example}.`);
  return groups.map((group) => (group === undefined ? undefined : Number(group)));
}

function parseNumber(text: string): number {
  return parseNumbers(text, /^(\d*\.?\d+)$/, '2 or 0.5')[0] as number;
}

function parseColor(text: string): number[] {
  return parseNumbers(text, /^(\d+),(\d+),(\d+)(?:,(\d+))?$/, '255,255,255 or 0,0,0,0').map((value) => value ?? 255);
}

function parseQuality(text: string): number {
  return parseNumbers(text, /^([1-9]\d?|100)$/, '80, from 1 to 100')[0] as number;
}

function resizeStep(text: string): Step {
  const [width, height] = parseNumbers(text, /^(\d+)?(?:x(\d+)?)?$/i, '800x600, 800 or x600');
  return (picture, { fit, kernel, withoutEnlargement, background }) =>
    picture.resize({ width, height, fit, kernel, withoutEnlargement, background });
}

function cropStep(text: string): Step {
  const [width, height, x, y] = parseNumbers(text, /^(\d+)x(\d+)(?:\+(\d+)\+(\d+))?$/i, '640x480+10+20');
  return (picture) => picture.crop({ x, y, width, height });
}

function numberStep(apply: (picture: Filter, value: number) => Filter): (text: string) => Step {
  return (text) => {
    const value = parseNumber(text);
    return (picture) => apply(picture, value);
  };
}

const STEPS: readonly [flag: string, description: string, parse: (text: string) => Step][] = [
  ['--resize <size>', 'scale to WIDTHxHEIGHT, WIDTH or xHEIGHT', resizeStep],
  ['--crop <box>', 'keep WIDTHxHEIGHT+X+Y', cropStep],
  ['--blur <sigma>', 'Gaussian blur', numberStep((picture, sigma) => picture.blur({ sigma }))],
  ['--sharpen <sigma>', 'unsharp mask', numberStep((picture, sigma) => picture.sharpen({ sigma }))],
  ['--box-blur <radius>', 'mean of a box', numberStep((picture, radius) => picture.boxBlur({ radius }))],
  ['--dilate <radius>', 'grow what is bright', numberStep((picture, radius) => picture.dilate({ radius }))],
  ['--erode <radius>', 'grow what is dark', numberStep((picture, radius) => picture.erode({ radius }))],
];

/** Resolves to true if every file was written. */
async function runJobs(jobs: readonly Job[], chainFor: (input: FilterInput) => Filter, flags: Flags): Promise<boolean> {
  const { format, quality, lossless, background, quiet } = flags;
  const write = (input: string, output: string): Promise<Omit<FileInfo, 'format' | 'size'>> =>
    flags.inPlace
      ? filterInPlace(input, chainFor, flags)
      : chainFor(input).toFile(output, { format, quality, lossless, background });
  let [done, failed] = [0, 0];
  const runJob = async ({ input, output, refusal }: Job): Promise<void> => {
    try {
      if (refusal) throw new Error(refusal);
      const { width, height, droppedFrames } = await write(input, output);
      const note = droppedFrames ? `, the first of ${droppedFrames + 1} frames` : '';
      done++;
      if (!quiet) console.error(`[${done}/${jobs.length}] ${input} -> ${output} (${width}x${height}${note})`);
    } catch (error) {
      failed++;
      const reason = error instanceof ValidationError ? error.problem : (error as Error).message;
      console.error(`[${++done}/${jobs.length}] ${reason.includes(input) ? '' : `${input}: `}${reason}`);
    }
  };
  await Promise.all(jobs.map(runJob));
  if (failed > 0 && jobs.length > 1) console.error(`${failed} of ${jobs.length} files failed.`);
  return failed === 0;
}

/** On Windows a process cannot die of a signal. This exit status tells a shell that Ctrl-C ended it. */
const STATUS_CONTROL_C_EXIT = 0xc000013a | 0;

function cleanUpOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGBREAK']) {
    process.once(signal, () => {
      removeUnfinishedFiles();
      if (process.platform === 'win32') process.exit(STATUS_CONTROL_C_EXIT);
      // With no listener left, the signal now ends the process, and the shell sees why.
      process.kill(process.pid, signal);
    });
  }
}

async function filterFiles(files: string[], steps: readonly Step[], flags: Flags, command: Command): Promise<void> {
  if (flags.output === undefined && !flags.inPlace) command.error('error: give --output, or --in-place');
  const jobs = await planJobs(files, flags).catch((error: Error) => command.error(`error: ${error.message}`));
  const options = {
    space: flags.gamma ? 'gamma' : 'linear',
    shrinkOnLoad: flags.shrinkOnLoad,
    maxPixels: flags.maxPixels,
  } as const;
  const chain = (gpu: Device, input: FilterInput): Filter =>
    steps.reduce<Filter>((picture, step) => step(picture, flags), filter(gpu, input, options));
  await withDevice({ adapter: flags.adapter }, async (gpu) => {
    try {
      // A value out of range is a fault of the command line, not of each file.
      chain(gpu, files[0]);
      if (flags.background) checkBackground(flags.background);
    } catch (error) {
      command.error(`error: ${(error as Error).message}`);
    }
    cleanUpOnSignals();
    await mkdir(dirname(jobs[0].output), { recursive: true });
    if (!(await runJobs(jobs, (input) => chain(gpu, input), flags))) process.exitCode = 1;
  });
}

export function addFilterCommand(program: Command): void {
  const steps: Step[] = [];
  const command = program
    .command('filter')
    .description('resize, blur, sharpen and convert image files')
    .argument('<files...>', 'the images to read')
    .optionsGroup('Steps:');
  for (const [flag, description, parse] of STEPS) command.option(flag, description, (text) => steps.push(parse(text)));
  command
    .optionsGroup('Resizing:')
    .addOption(new Option('--fit <fit>', 'how to meet both sides (default: fill)').choices(FITS))
    .addOption(new Option('--kernel <kernel>', 'how to weigh pixels (default: lanczos3)').choices(RESIZE_KERNELS))
    .option('--without-enlargement', 'never scale up')
    .option('--background <r,g,b[,a]>', 'pads --fit contain, and shows through in a JPEG (default: black)', parseColor)
    .option('--shrink-on-load', 'let the JPEG or WebP decoder shrink: faster, but not in linear light')
    .optionsGroup('Output:')
    .option('-o, --output <path>', 'a file, or a folder, which is made if need be')
    .option('--overwrite', 'replace files that exist, other than the inputs')
    .addOption(new Option('--in-place', 'replace the inputs, keeping their metadata').conflicts(['output', 'format']))
    .addOption(new Option('--format <format>', "default: by the output's extension").choices(FILE_FORMATS))
    .option('--quality <1-100>', 'for JPEG, WebP and AVIF', parseQuality)
    .option('--lossless', 'for WebP and AVIF')
    .optionsGroup('Options:')
    .option('--gamma', 'filter the sRGB values themselves, not linear light')
    .option('--max-pixels <count>', 'refuse larger images (default: 268435456)', parseNumber)
    .option('--adapter <name>', "part of an adapter's name, or 'software'")
    .option('-q, --quiet', 'print only failures')
    .addHelpText('after', EXAMPLES)
    .action((files: string[], flags: Flags) => filterFiles(files, steps, flags, command));
}
