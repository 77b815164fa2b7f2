// Version 3's gathers. They take ordinary images and samplers, so neither path needs a rule or a binding of its own.
import { finishShader, lowerGathers, type Shader, SpirvModule } from '../shader/index.js';
import { isNative, type Support } from './support.js';

const CAPABILITIES = {
  imageGatherLinear: 'ImageGatherLinearQCOM',
  imageGatherExtendedModes: 'ImageGatherExtendedModesQCOM',
} as const;
const FEATURES = Object.keys(CAPABILITIES) as (keyof typeof CAPABILITIES)[];

/** Takes a shader that declares the extension, and emulates its gathers unless the driver has all that it uses. */
export async function chooseGathers(shader: Shader, support: Support): Promise<Shader> {
  const declared = shader.reflection.capabilities.flat();
  const used = FEATURES.filter((feature) => declared.includes(CAPABILITIES[feature]));
  if (used.length > 0 && used.every((feature) => isNative(support, feature))) return shader;
  const module = new SpirvModule(shader.code);
  lowerGathers(module);
  return finishShader(shader, module);
}
