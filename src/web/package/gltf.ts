import {
  type BufferAttribute,
  type KeyframeTrack,
  Light,
  type Material,
  NumberKeyframeTrack,
  type Object3D,
} from "three";
import { type GLTF, GLTFLoader, type GLTFParser } from "three/addons/loaders/GLTFLoader.js";

/** The parts of the glTF's JSON that are read here. */
interface Json {
  nodes: { extensions?: { KHR_lights_punctual?: { light: number } } }[];
  meshes?: { primitives: { material: number }[] }[];
  animations?: {
    channels: { sampler: number; target: { extensions?: { KHR_animation_pointer?: { pointer: string } } } }[];
    samplers: { input: number; output: number }[];
  }[];
}

const TEXTURE_TRANSFORM = "pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform";

/** For each value that wrlconv animates by pointer: three.js's properties, and how many of the numbers each takes. */
const PROPERTIES: Record<string, Record<string, number>> = {
  "pbrMetallicRoughness/baseColorFactor": { "material.color": 3, "material.opacity": 1 },
  "pbrMetallicRoughness/roughnessFactor": { "material.roughness": 1 },
  emissiveFactor: { "material.emissive": 3 },
  "extensions/KHR_materials_specular/specularFactor": { "material.specularIntensity": 1 },
  "extensions/KHR_materials_specular/specularColorFactor": { "material.specularColor": 3 },
  [`${TEXTURE_TRANSFORM}/offset`]: { "map.offset": 2 },
  [`${TEXTURE_TRANSFORM}/rotation`]: { "map.rotation": 1 },
  [`${TEXTURE_TRANSFORM}/scale`]: { "map.repeat": 2 },
  color: { color: 3 },
  intensity: { intensity: 1 },
};

/** Reads a GLB that wrlconv wrote. GLTFLoader passes over the animation of materials and lights, so that is added. */
export async function readGlb(glb: Uint8Array<ArrayBuffer>): Promise<GLTF> {
  const gltf = await new GLTFLoader().parseAsync(glb.buffer, "");
  const json: Json = gltf.parser.json;
  let users: Map<string, Object3D[]> | undefined;
  for (const [index, { channels, samplers }] of (json.animations ?? []).entries()) {
    const clip = gltf.animations[index];
    for (const { sampler, target } of channels) {
      const [, owner, value] = target.extensions?.KHR_animation_pointer?.pointer.match(/(\w+\/\d+)\/(.*)/) ?? [];
      const keys = samplers[sampler];
      if (!clip || !keys || !owner || !value) continue;
      users ??= usersOfMaterialsAndLights(gltf, json);
      clip.tracks.push(...(await tracks(gltf.parser, keys, users.get(owner) ?? [], PROPERTIES[value] ?? {})));
    }
    clip?.resetDuration();
  }
  return gltf;
}

/** Under keys such as `materials/2` and `lights/0`. Of the objects that share a three.js material, one is enough. */
function usersOfMaterialsAndLights({ scene, parser }: GLTF, json: Json): Map<string, Object3D[]> {
  const users = new Map<string, Object3D[]>();
  const add = (key: string, user: Object3D) => users.set(key, [...(users.get(key) ?? []), user]);
  const seen = new Set<Material>();
  const linkOf = (object: Object3D | null) =>
    (object && parser.associations.get(object)) as { nodes?: number; meshes?: number; primitives?: number } | undefined;
  scene.traverse((object: Object3D & { material?: Material }) => {
    const link = linkOf(object);
    if (object instanceof Light) {
      // A light whose node also has a mesh or a camera is a child of that node's object.
      const node = json.nodes[link?.nodes ?? linkOf(object.parent)?.nodes ?? -1];
      add(`lights/${node?.extensions?.KHR_lights_punctual?.light}`, object);
    } else if (object.material && !seen.has(object.material)) {
      seen.add(object.material);
      add(`materials/${json.meshes?.[link?.meshes ?? -1]?.primitives[link?.primitives ?? 0]?.material}`, object);
    }
  });
  return users;
}

async function tracks(
  parser: GLTFParser,
  keys: { input: number; output: number },
  users: Object3D[],
  properties: Record<string, number>,
): Promise<KeyframeTrack[]> {
  const times: BufferAttribute = await parser.getDependency("accessor", keys.input);
  const values: BufferAttribute = await parser.getDependency("accessor", keys.output);
  const made: KeyframeTrack[] = [];
  let first = 0;
  for (const [property, count] of Object.entries(properties)) {
    const own = values.array.filter((_, at) => at % values.itemSize >= first && at % values.itemSize < first + count);
    made.push(...users.map((user) => new NumberKeyframeTrack(`${user.uuid}.${property}`, times.array, own)));
    first += count;
  }
  return made;
}
