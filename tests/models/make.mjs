// Writes the models in this folder with other people's encoders, so that they check our decoders:
//   npm install --no-save @gltf-transform/core @gltf-transform/extensions draco3dgltf gltfpack
//   node make.mjs
import { execFileSync } from 'node:child_process';
import { Document, NodeIO, Primitive } from '@gltf-transform/core';
import * as extensions from '@gltf-transform/extensions';
import draco from 'draco3dgltf';

const PIXELS = 'iVBORw0KGgoAAAANSUhEUgAAAAIAAAACCAIAAAD91JpzAAAAEklEQVR4nGP4z8DAAMIM/4EAAB/uBfsL2WiLAAAAAElFTkSuQmCC';

// A little of everything: colours, a moved texture, instances, a strip, a fan, a skin, a sparse morph and a clip.
function medley() {
  const file = new Document();
  const buffer = file.createBuffer();
  const list = (type, values, Kind = Float32Array) =>
    file.createAccessor().setType(type).setArray(new Kind(values.flat())).setBuffer(buffer);
  const node = (name, primitive) => file.createNode(name).setMesh(file.createMesh(name).addPrimitive(primitive));
  const steps = (count) => [...Array(count).keys()];
  const cells = (side) => steps(side * side).map((at) => [(at % side) / (side - 1), Math.floor(at / side) / (side - 1)]);
  const sheet = (side, place) => {
    const corners = steps(side * (side - 1)).filter((at) => (at + 1) % side);
    const triangles = corners.map((at) => [at, at + side, at + 1, at + 1, at + side, at + side + 1]);
    const primitive = file.createPrimitive().setIndices(list('SCALAR', triangles, Uint16Array));
    return primitive.setAttribute('POSITION', list('VEC3', cells(side).map(place)));
  };

  const texture = file.createTexture().setMimeType('image/png').setImage(Buffer.from(PIXELS, 'base64'));
  const paint = file.createMaterial('Paint').setBaseColorTexture(texture);
  const moved = file.createExtension(extensions.KHRTextureTransform).createTransform();
  paint.getBaseColorTextureInfo().setExtension('KHR_texture_transform', moved.setOffset([0.25, 0.5]).setScale([2, 3]));
  const hill = sheet(6, ([u, v]) => [u * 2, u * u, v * 2]).setMaterial(paint);
  hill.setAttribute('NORMAL', list('VEC3', cells(6).map(([u]) => [-u, 1, 0].map((x) => x / Math.hypot(u, 1)))));
  hill.setAttribute('TEXCOORD_0', list('VEC2', cells(6)));
  hill.setAttribute('COLOR_0', list('VEC4', cells(6).map(([u, v]) => [u, v * v, 0.25, 1])));

  const copies = file.createExtension(extensions.EXTMeshGPUInstancing).createInstancedMesh();
  copies.setAttribute('TRANSLATION', list('VEC3', [[3, 0, 0], [3, 1, 0], [3, 2, 1]]));
  copies.setAttribute('ROTATION', list('VEC4', [[0, 0, 0, 1], [0.6, 0, 0, 0.8], [0, 0, 0.6, 0.8]]));
  const tiles = node('Tiles', sheet(2, ([u, v]) => [u, 0, v])).setExtension('EXT_mesh_gpu_instancing', copies);

  const loose = (mode, points) => file.createPrimitive().setMode(mode).setAttribute('POSITION', list('VEC3', points));
  const strip = node('Strip', loose(Primitive.Mode.TRIANGLE_STRIP, [[0, 0, 3], [0, 0, 4], [1, 0, 3], [1, 0, 4]]));
  const fan = node('Fan', loose(Primitive.Mode.TRIANGLE_FAN, [[2, 0, 3], [2, 0, 4], [3, 0, 4], [3, 0, 3]]));

  const tip = file.createNode('Tip').setTranslation([0, 1, 0]);
  const base = file.createNode('Base').addChild(tip);
  const lowered = (by) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -by, 0, 1];
  const skin = file.createSkin().addJoint(base).addJoint(tip).setInverseBindMatrices(list('MAT4', [0, 1].map(lowered)));
  const cloth = sheet(4, ([u, v]) => [u - 2, v * 2, 0]);
  cloth.setAttribute('JOINTS_0', list('VEC4', cells(4).map(([, v]) => [0, v > 0 ? 1 : 0, 0, 0]), Uint8Array));
  cloth.setAttribute('WEIGHTS_0', list('VEC4', cells(4).map(([, v]) => [1 - v, v, 0, 0])));
  const bulge = list('VEC3', steps(16).map((at) => [0, 0, at === 5 ? 1 : 0])).setSparse(true);
  const flag = node('Flag', cloth.addTarget(file.createPrimitiveTarget().setAttribute('POSITION', bulge))).setSkin(skin);

  const clip = file.createAnimation('Wave');
  const track = (target, path, values) => {
    const sampler = file.createAnimationSampler().setInput(list('SCALAR', [0, 1])).setOutput(values);
    clip.addSampler(sampler).addChannel(file.createAnimationChannel().setTargetNode(target).setTargetPath(path).setSampler(sampler));
  };
  track(tip, 'rotation', list('VEC4', [[0, 0, 0, 1], [0.6, 0, 0, 0.8]]));
  track(base, 'translation', list('VEC3', [[0, 0, 0], [0, 0, -2]]));
  track(flag, 'weights', list('SCALAR', [0, 1]));

  const scene = file.createScene();
  [node('Hill', hill), tiles, strip, fan, base, flag].forEach((root) => scene.addChild(root));
  file.getRoot().setDefaultScene(scene);
  return file;
}

const io = new NodeIO().registerExtensions(extensions.ALL_EXTENSIONS);
io.registerDependencies({ 'draco3d.encoder': await draco.createEncoderModule() });
await io.write('medley.glb', medley());
for (const name of ['EDGEBREAKER', 'SEQUENTIAL']) {
  const method = extensions.KHRDracoMeshCompression.EncoderMethod[name];
  const file = medley();
  file.createExtension(extensions.KHRDracoMeshCompression).setRequired(true).setEncoderOptions({ method });
  await io.write(`draco-${name.toLowerCase()}.glb`, file);
}
for (const [name, flags] of [['quantised', []], ['meshopt-ext', ['-cc']], ['meshopt-khr', ['-cz', '-ce', 'khr', '-vpf']]]) {
  execFileSync('npx', ['gltfpack', '-i', 'medley.glb', '-o', `${name}.glb`, '-mi', ...flags], { stdio: 'inherit' });
}
