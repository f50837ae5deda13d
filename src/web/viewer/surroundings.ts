import {
  BackSide,
  CanvasTexture,
  Color,
  type Euler,
  Fog,
  FogExp2,
  Mesh,
  MeshBasicMaterial,
  PlaneGeometry,
  Scene,
  ShaderChunk,
  SphereGeometry,
  SRGBColorSpace,
  type Texture,
} from "three";
import type { GLTFParser } from "three/addons/loaders/GLTFLoader.js";

type Rgb = [red: number, green: number, blue: number];
type Side = keyof typeof TURN_TO_SIDE;

/** The properties that wrlconv gives a glTF scene. */
export interface Surroundings {
  background?: {
    sky_colors: Rgb[];
    sky_angles: number[];
    ground_colors: Rgb[];
    ground_angles: number[];
    pictures?: Partial<Record<Side, { image: number }>>;
  };
  fog?: { color: Rgb; type: "LINEAR" | "EXPONENTIAL"; visibility_range: number };
  navigation?: { types: string[]; headlight: boolean; speed: number };
}

/** Against this grey, both black and white lines can be seen. */
const BACKDROP = "#454c57";

/** How someone who faces the front turns to see each picture upright. */
const TURN_TO_SIDE = {
  front: [0, 0, 0],
  back: [0, Math.PI, 0],
  left: [0, Math.PI / 2, 0],
  right: [0, -Math.PI / 2, 0],
  top: [Math.PI / 2, 0, 0],
  bottom: [-Math.PI / 2, 0, 0],
} satisfies Record<string, Parameters<Euler["set"]>>;

// three.js's own curves of fog are not those that the scene's properties mean. Both of these end at the range.
ShaderChunk.fog_fragment = `
#ifdef USE_FOG
  #ifdef FOG_EXP2
    float fogShare = clamp(vFogDepth * fogDensity, 0.0, 0.999);
    float fogFactor = 1.0 - exp(-fogShare / (1.0 - fogShare));
  #else
    float fogFactor = clamp(vFogDepth / fogFar, 0.0, 1.0);
  #endif
  gl_FragColor.rgb = mix(gl_FragColor.rgb, fogColor, fogFactor);
#endif`;

export function fogOf({ fog }: Surroundings): Fog | FogExp2 | null {
  if (!fog?.visibility_range) return null;
  const color = colorOf(fog.color);
  return fog.type === "LINEAR" ? new Fog(color, 0, fog.visibility_range) : new FogExp2(color, 1 / fog.visibility_range);
}

/** What lies behind the model, to be drawn from the origin. */
export async function skyOf(surroundings: Surroundings, parser: GLTFParser): Promise<Scene> {
  const { background } = surroundings;
  const sky = new Scene();
  sky.background = fogOf(surroundings)?.color ?? new Color(BACKDROP);
  if (!background) return sky;
  sky.add(
    new Mesh(new SphereGeometry(4, 48, 48), new MeshBasicMaterial({ map: gradient(background), side: BackSide })),
  );
  for (const [side, { image }] of Object.entries(background.pictures ?? {})) {
    const map: Texture = await parser.loadImageSource(image, parser.textureLoader);
    map.colorSpace = SRGBColorSpace;
    map.flipY = false;
    map.repeat.y = -1;
    map.offset.y = 1;
    const wall = new Mesh(
      new PlaneGeometry(2, 2).translate(0, 0, -1),
      new MeshBasicMaterial({ map, transparent: true }),
    );
    wall.rotation.fromArray(TURN_TO_SIDE[side as Side]);
    sky.add(wall);
  }
  return sky;
}

/** A strip of the colours from straight up to straight down. */
function gradient(background: NonNullable<Surroundings["background"]>): Texture {
  const HEIGHT = 2048;
  const canvas = Object.assign(document.createElement("canvas"), { width: 1, height: HEIGHT });
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  const shareOf = (angle: number) => Math.min(Math.max(angle / Math.PI, 0), 1);
  const paint = (colors: Rgb[], angles: number[], start: number, end: number) => {
    const blend = context.createLinearGradient(0, start, 0, end);
    for (const [index, color] of colors.entries()) {
      blend.addColorStop(shareOf(angles[index - 1] ?? 0), colorOf(color).getStyle());
    }
    context.fillStyle = blend;
  };
  paint(background.sky_colors, background.sky_angles, 0, HEIGHT);
  context.fillRect(0, 0, 1, HEIGHT);
  paint(background.ground_colors, background.ground_angles, HEIGHT, 0);
  context.fillRect(0, HEIGHT, 1, -HEIGHT * shareOf(background.ground_angles.at(-1) ?? 0));
  return Object.assign(new CanvasTexture(canvas), { colorSpace: SRGBColorSpace });
}

function colorOf(rgb: Rgb): Color {
  return new Color().setRGB(...rgb, SRGBColorSpace);
}
