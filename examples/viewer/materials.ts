// From glTF's materials to what material.glsl takes.
import { type Material, type Texture, TextureInfo } from '@gltf-transform/core';
import type * as khr from '@gltf-transform/extensions';
import type { AddressMode, CombinedSampler, Device, Image, Resource } from 'scoria';
import { loadTexture } from 'scoria/textures';
import type { Blocks } from './pbr.frag.js';

export interface Surface {
  readonly alphaMode: 'OPAQUE' | 'MASK' | 'BLEND';
  readonly doubleSided: boolean;
  readonly bindings: { material: Required<Blocks['material']>; textures: CombinedSampler[] };
}

const { WrapMode, MagFilter } = TextureInfo;
const ADDRESS_MODES: Record<number, AddressMode> = {
  [WrapMode.REPEAT]: 'repeat',
  [WrapMode.MIRRORED_REPEAT]: 'mirror-repeat',
  [WrapMode.CLAMP_TO_EDGE]: 'clamp-to-edge',
};

function mappingOf(info: TextureInfo | null): { transform: number[]; uvSet: number } {
  const own = info?.getExtension<khr.Transform>('KHR_texture_transform');
  const [[u, v], angle] = [own?.getScale() ?? [1, 1], own?.getRotation() ?? 0];
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const transform = [cos * u, -sin * u, sin * v, cos * v, ...(own?.getOffset() ?? [0, 0])];
  return { transform, uvSet: own?.getTexCoord() ?? info?.getTexCoord() ?? 0 };
}

/** `keep` receives each resource that is made, so that the caller can dispose it. */
export function surfaceLoader(
  gpu: Device,
  keep: <T extends Resource>(resource: T) => T,
): (material: Material) => Promise<Surface> {
  const white = keep(gpu.createImage({ width: 1, height: 1, format: 'rgba8unorm', data: new Uint8Array(4).fill(255) }));
  const [colors, data] = [0, 1].map(() => new Map<Texture, Promise<Image>>());
  // A software driver decodes a compressed block at every fetch.
  const compressed = gpu.adapter.type !== 'software';

  async function sampled(texture: Texture | null, info: TextureInfo | null, srgb: boolean): Promise<CombinedSampler> {
    const images = srgb ? colors : data;
    const bytes = texture?.getImage();
    if (texture && bytes && !images.has(texture)) {
      const label = texture.getURI() || texture.getName() || undefined;
      images.set(texture, loadTexture(gpu, bytes, { srgb, convertColor: false, compressed, label }).then(keep));
    }
    const sampler = gpu.createSampler({
      filter: 'linear',
      magFilter: info?.getMagFilter() === MagFilter.NEAREST ? 'nearest' : 'linear',
      addressModeU: info ? ADDRESS_MODES[info.getWrapS()] : undefined,
      addressModeV: info ? ADDRESS_MODES[info.getWrapT()] : undefined,
    });
    return { sampler: keep(sampler), image: (texture && (await images.get(texture))) ?? white };
  }

  return async (material) => {
    // A specular-glossiness material is shown as its diffuse part, and a transmissive one is alpha-blended.
    const glossy = material.getExtension<khr.PBRSpecularGlossiness>('KHR_materials_pbrSpecularGlossiness');
    const clear = material.getExtension<khr.Transmission>('KHR_materials_transmission')?.getTransmissionFactor() ?? 0;
    const glow =
      material.getExtension<khr.EmissiveStrength>('KHR_materials_emissive_strength')?.getEmissiveStrength() ?? 1;
    const slots = [
      glossy
        ? [glossy.getDiffuseTexture(), glossy.getDiffuseTextureInfo(), true]
        : [material.getBaseColorTexture(), material.getBaseColorTextureInfo(), true],
      [material.getMetallicRoughnessTexture(), material.getMetallicRoughnessTextureInfo(), false],
      [material.getNormalTexture(), material.getNormalTextureInfo(), false],
      [material.getOcclusionTexture(), material.getOcclusionTextureInfo(), false],
      [material.getEmissiveTexture(), material.getEmissiveTextureInfo(), true],
    ] satisfies Parameters<typeof sampled>[];
    const [r, g, b, alpha] = glossy?.getDiffuseFactor() ?? material.getBaseColorFactor();
    return {
      alphaMode: clear > 0 && material.getAlphaMode() === 'OPAQUE' ? 'BLEND' : material.getAlphaMode(),
      doubleSided: material.getDoubleSided(),
      bindings: {
        material: {
          baseColor: [r, g, b, alpha * (material.getAlphaMode() === 'MASK' ? 1 : 1 - clear / 2)],
          emissive: material.getEmissiveFactor().map((value) => value * glow),
          metallic: glossy ? 0 : material.getMetallicFactor(),
          roughness: glossy ? 1 - glossy.getGlossinessFactor() : material.getRoughnessFactor(),
          normalScale: material.getNormalTexture() ? material.getNormalScale() : 0,
          occlusionStrength: material.getOcclusionStrength(),
          alphaCutoff: material.getAlphaCutoff(),
          unlit: material.getExtension('KHR_materials_unlit') !== null,
          mappings: slots.map(([, info]) => mappingOf(info)),
        },
        textures: await Promise.all(slots.map(([texture, info, srgb]) => sampled(texture, info, srgb))),
      },
    };
  };
}
