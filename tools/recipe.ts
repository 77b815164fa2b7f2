// Prints one list of the addon's recipe, quoted as for a shell. CMakeLists.txt and binding.gyp call this.
import { describeAddon, generateBindings, type Recipe } from './build/recipe.js';
import { ensureStaticToolchain, ensureToolchain } from './build/toolchain.js';
import { main } from './project.js';

main(async () => {
  const arch = process.env.SCORIA_RELEASE_ARCH;
  const toolchain = await (arch ? ensureStaticToolchain(arch) : ensureToolchain());
  await generateBindings(toolchain);
  const words = describeAddon(toolchain)[process.argv[2] as keyof Recipe];
  console.log(words.map((word) => JSON.stringify(word)).join(' '));
});
