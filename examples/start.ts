// `npm start`: runs examples, and writes their pictures to out/.
import { mkdirSync, readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { program } from 'commander';
import { openDevice } from 'scoria';
import { createContext, type Example } from './support/example.js';

const DEFAULT_EXAMPLES = ['foveated', 'rescale'];

const names = readdirSync(new URL('.', import.meta.url))
  .filter((file) => file.endsWith('.ts') && file !== 'start.ts')
  .map((file) => file.slice(0, -'.ts'.length));

async function load(name: string): Promise<Example> {
  return ((await import(`./${name}.js`)) as { default: Example }).default;
}

async function run(words: string[], options: { list?: true; all?: true; out: string }): Promise<void> {
  if (options.list) {
    for (const name of names) console.log(`${name.padEnd(12)} ${(await load(name)).summary}`);
    return;
  }
  const named = options.all ? names : words.filter((word) => names.includes(word));
  const files = words.filter((word) => !names.includes(word));
  const models = files.filter((file) => /\.(glb|gltf)$/i.test(file));
  const pictures = files.filter((file) => !models.includes(file));
  if (pictures.length > 1 || models.length > 1) {
    throw new Error(`expected at most one picture and one model, received ${files.join(', ')}; see --list`);
  }

  await using gpu = await openDevice();
  const context = { ...createContext(gpu, options.out, pictures.at(0)), model: models.at(0) };
  await context.picture().catch((error: unknown) => {
    throw new Error(`${pictures[0]} is neither an example (see --list) nor a picture: ${(error as Error).message}`);
  });
  console.log(`adapter           ${gpu.adapter.name} (${gpu.adapter.driver})`);
  console.log(`shading rate      ${gpu.shadingRate.path}`);
  console.log(`image processing  ${gpu.imageProcessing.path}`);
  mkdirSync(options.out, { recursive: true });
  const defaults = context.model ? ['viewer'] : DEFAULT_EXAMPLES;
  for (const name of named.length > 0 ? named : defaults) {
    const example = await load(name);
    console.log(`\n${name}: ${example.summary}`);
    const { features: wanted = [] } = example;
    const features = wanted.filter((feature) => gpu.adapter.features.has(feature));
    if (features[0] !== wanted[0]) {
      console.log(`  skipped: the adapter lacks ${wanted[0]}`);
      continue;
    }
    await using own = features.length > 0 ? await openDevice({ adapter: gpu.adapter, features }) : undefined;
    await example.run({ ...context, gpu: own ?? gpu });
  }
}

await program
  .name('npm start --')
  .argument(
    '[example, picture or model...]',
    `the examples to run (default: ${DEFAULT_EXAMPLES.join(', ')}), a picture for them, or a glTF model to view`,
  )
  .option('--list', 'name the examples')
  .option('--all', 'run every example')
  .option('--out <folder>', 'where the pictures go', fileURLToPath(new URL('../out', import.meta.url)))
  .action(run)
  .parseAsync()
  .catch((error: unknown) => program.error((error as Error).message));
