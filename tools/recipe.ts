// Prints one list of the addon's recipe, quoted as for a shell. CMakeLists.txt and binding.gyp call this.
import { describeAddon, generateBindings, type Recipe } from './build/recipe.js';
import { ensureToolchain } from './build/toolchain.js';
import { main } from './project.js';

main(async () => {
  const toolchain = await ensureToolchain();
  await generateBindings(toolchain);
  const lists = { ...describeAddon(toolchain), rpath: [toolchain.libraryDirectory] };
  console.log(lists[process.argv[2] as keyof Recipe].map((word) => JSON.stringify(word)).join(' '));
});
