// The model that is drawn when the user names none: a gold ball in a cage, among beads, on a chequered dish.
import { Document, type Material, type Texture, type vec3, type vec4 } from '@gltf-transform/core';
import sharp from 'sharp';

const [COLUMNS, ROWS] = [48, 24];
const TEXTURE_SIDE = 256;

export async function sampleModel(): Promise<Document> {
  const document = new Document();
  document.createBuffer();
  const scene = document.createScene();
  const grid = Array.from({ length: (COLUMNS + 1) * (ROWS + 1) }, (_, i) => [
    (i % (COLUMNS + 1)) / COLUMNS,
    Math.floor(i / (COLUMNS + 1)) / ROWS,
  ]);
  const points = grid.flatMap(([u, v]) => {
    const radius = Math.sin(v * Math.PI);
    return [radius * Math.sin(u * 2 * Math.PI), Math.cos(v * Math.PI), radius * Math.cos(u * 2 * Math.PI)];
  });
  const corners = grid.flatMap(([u, v], i) =>
    u < 1 && v < 1 ? [i, i + COLUMNS + 1, i + 1, i + 1, i + COLUMNS + 1, i + COLUMNS + 2] : [],
  );
  const positions = document.createAccessor().setType('VEC3').setArray(Float32Array.from(points));
  const ball = document
    .createPrimitive()
    .setAttribute('POSITION', positions)
    .setAttribute('NORMAL', positions)
    .setAttribute('TEXCOORD_0', document.createAccessor().setType('VEC2').setArray(Float32Array.from(grid.flat())))
    .setIndices(document.createAccessor().setArray(Uint16Array.from(corners)));

  async function paint(colorAt: (x: number, y: number) => number[]): Promise<Texture> {
    const texels = Array.from({ length: TEXTURE_SIDE ** 2 }, (_, i) =>
      colorAt(i % TEXTURE_SIDE, Math.floor(i / TEXTURE_SIDE)),
    );
    const raw = { width: TEXTURE_SIDE, height: TEXTURE_SIDE, channels: 4 } as const;
    return document
      .createTexture()
      .setMimeType('image/png')
      .setImage(await sharp(Uint8Array.from(texels.flat()), { raw }).png().toBuffer());
  }
  const finish = (color: vec4, metallic: number, roughness: number): Material =>
    document.createMaterial().setBaseColorFactor(color).setMetallicFactor(metallic).setRoughnessFactor(roughness);
  function place(material: Material, position: vec3, scale: vec3): void {
    const mesh = document.createMesh().addPrimitive(ball.clone().setMaterial(material));
    scene.addChild(document.createNode().setMesh(mesh).setTranslation(position).setScale(scale));
  }

  const chequers = await paint((x, y) => ((x ^ y) & 8 ? [235, 228, 212, 255] : [40, 70, 95, 255]));
  const lattice = await paint((x, y) => [255, 255, 255, (x + y) % 16 < 3 || (x - y + 256) % 16 < 3 ? 255 : 0]);
  const dimples = await paint((x, y) => [
    128 + 40 * Math.sin((x * Math.PI) / 8),
    128 + 40 * Math.sin((y * Math.PI) / 16),
    255,
    255,
  ]);
  place(finish([1, 1, 1, 1], 0, 0.6).setBaseColorTexture(chequers), [0, -0.12, 0], [2, 0.12, 2]);
  place(finish([1, 0.72, 0.3, 1], 1, 0.25).setNormalTexture(dimples), [0, 1, 0], [0.62, 0.62, 0.62]);
  place(
    finish([0.75, 0.1, 0.06, 1], 0, 0.35).setBaseColorTexture(lattice).setAlphaMode('MASK').setDoubleSided(true),
    [0, 1, 0],
    [1, 1, 1],
  );
  for (let i = 0; i < 12; i++) {
    const [x, z] = [Math.sin((i * Math.PI) / 6), Math.cos((i * Math.PI) / 6)];
    place(
      finish([0.5 + x / 2, 0.55, 0.5 + z / 2, 1], i % 2, 0.1 + i / 20),
      [1.5 * x, 0.17, 1.5 * z],
      [0.22, 0.22, 0.22],
    );
  }
  return document;
}
