// Where `scoria filter` writes each file, and what it refuses to write over.
import { stat } from 'node:fs/promises';
import { extname, join, parse, sep } from 'node:path';
import { type FileFormat, formatOfPath } from '../filters/index.js';

export interface Placement {
  output?: string;
  overwrite?: boolean;
  inPlace?: boolean;
  format?: FileFormat;
}

export interface Job {
  readonly input: string;
  readonly output: string;
  /** Why it must not run. */
  readonly refusal?: string;
}

/** The same for every name of one file; undefined if there is none. */
async function identity(path: string): Promise<string | undefined> {
  const found = await stat(path, { bigint: true }).catch(() => undefined);
  return found && `${found.dev} ${found.ino}`;
}

async function isFolder(output: string, inputs: number): Promise<boolean> {
  const found = await stat(output).catch(() => undefined);
  if (found?.isDirectory() || output.endsWith('/') || output.endsWith(sep)) return true;
  if (inputs === 1) return !found && extname(output) === '';
  if (found || formatOfPath(output)) throw new Error(`there are ${inputs} inputs, so --output must be a folder`);
  return true;
}

/** What cannot be written in its own format, such as SVG, becomes PNG. */
function nameFor(input: string, wanted: FileFormat | undefined): string {
  const { name, base } = parse(input);
  const format = wanted ?? formatOfPath(input) ?? 'png';
  return format === formatOfPath(input) ? base : `${name}.${format === 'jpeg' ? 'jpg' : format}`;
}

export async function planJobs(inputs: readonly string[], { output, overwrite, format }: Placement): Promise<Job[]> {
  const inFolder = output !== undefined && (await isFolder(output, inputs.length));
  const outputs = inputs.map((input) => (inFolder ? join(output, nameFor(input, format)) : (output ?? input)));
  const [read, written] = await Promise.all([inputs, outputs].map((paths) => Promise.all(paths.map(identity))));
  const originals = new Set(read);
  // For each output, the first input that goes there.
  const writers = new Map<string, string>();
  const refusalOf = (i: number): string | undefined => {
    const key = written[i] ?? outputs[i];
    if (writers.has(key)) return `${outputs[i]} is already the output of ${writers.get(key)}`;
    writers.set(key, inputs[i]);
    if (output === undefined || written[i] === undefined) return undefined;
    if (originals.has(written[i])) return `${outputs[i]} is an input; use --in-place to replace inputs`;
    return overwrite ? undefined : `${outputs[i]} exists; use --overwrite to replace it`;
  };
  return inputs.map((input, i) => ({ input, output: outputs[i], refusal: refusalOf(i) }));
}
