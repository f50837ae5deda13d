import {
  type AnimationClip,
  Box3,
  type BufferGeometry,
  Camera,
  DirectionalLight,
  Frustum,
  type Group,
  Light,
  Matrix4,
  type MeshBasicMaterial,
  type Object3D,
  OrthographicCamera,
  PerspectiveCamera,
  Raycaster,
  Scene,
  Vector2,
  Vector3,
  type WebGLRenderer,
} from "three";
import type { GLTF } from "three/addons/loaders/GLTFLoader.js";
import { readGlb } from "../package/gltf.js";
import { Billboard } from "./billboard.js";
import { Eye } from "./eye.js";
import { fogOf, type Surroundings, skyOf } from "./surroundings.js";

export interface Viewpoint {
  name: string;
  label: string;
  camera: Camera;
}

export type Gait = "orbit" | "walk" | "fly";

/** With many more lights than this, a shader fails to compile, and nothing is drawn. */
const MOST_LIGHTS = 64;

type Drawn = Object3D & { geometry?: BufferGeometry; material?: MeshBasicMaterial };

/** A model in its surroundings, ready to be drawn from any eye. */
export class Stage {
  readonly scene = new Scene();
  readonly model: Group;
  readonly clips: AnimationClip[];
  readonly surroundings: Surroundings;
  readonly bounds: Box3;
  readonly viewpoints: Viewpoint[] = [];
  /** At pi, a surface that faces it shows its full colour. */
  readonly headlight = new DirectionalLight(0xffffff, Math.PI);
  readonly #billboards: Billboard[] = [];

  static async of(glb: Uint8Array<ArrayBuffer>): Promise<Stage> {
    const gltf = await readGlb(glb);
    return new Stage(gltf, await skyOf(gltf.scene.userData, gltf.parser));
  }

  private constructor(
    gltf: GLTF,
    readonly sky: Scene,
  ) {
    this.model = gltf.scene;
    this.clips = gltf.animations;
    this.surroundings = gltf.scene.userData;
    this.bounds = new Box3().setFromObject(this.model);
    if (this.bounds.isEmpty()) this.bounds.setFromCenterAndSize(new Vector3(), new Vector3(1, 1, 1));
    this.headlight.visible = this.surroundings.navigation?.headlight ?? true;
    this.scene.add(this.model, this.headlight);
    this.lowerFog();
    let lights = 0;
    this.model.traverse((object: Drawn) => {
      if (object instanceof Light && ++lights > MOST_LIGHTS) object.layers.disableAll();
      const { name = object.name, description, billboard_axis } = object.userData;
      if (object instanceof Camera) this.viewpoints.push({ name, label: String(description ?? name), camera: object });
      if (billboard_axis)
        this.#billboards.push(new Billboard(object, new Vector3().fromArray(JSON.parse(billboard_axis))));
      if (object.type === "Points") Object.assign(object.material ?? {}, { size: 2 });
    });
  }

  /** The diagonal of the model's box. */
  get size(): number {
    return this.bounds.getSize(new Vector3()).length() || 1;
  }

  /** The first viewpoint, unless it looks away from the model or shows only a speck, as many exporters' do. */
  get entry(): Viewpoint | undefined {
    const [first] = this.viewpoints;
    if (!first) return undefined;
    const eye = this.eyeAt(first);
    const camera = this.#camera(eye, 1.5);
    const sight = new Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
    const isInSight = new Frustum().setFromProjectionMatrix(sight).intersectsBox(this.bounds);
    return isInSight && this.size > eye.span / 20 ? first : undefined;
  }

  /** The way of moving that the model asks for. Otherwise, one walks in a world that one starts inside. */
  get gait(): Gait {
    const gaits: Record<string, Gait> = { WALK: "walk", FLY: "fly", EXAMINE: "orbit" };
    const entry = this.entry;
    if (!entry) return "orbit";
    const asked = this.surroundings.navigation?.types.find((type) => Object.hasOwn(gaits, type));
    return gaits[asked ?? ""] ?? (this.bounds.containsPoint(this.eyeAt(entry).position) ? "walk" : "orbit");
  }

  /** The eye that sees the whole model. Fog that would hide it from there is lifted, until `lowerFog`. */
  overview(): Eye {
    const eye = Eye.framing(this.bounds);
    if ((this.surroundings.fog?.visibility_range ?? 0) < 2 * eye.distance) this.scene.fog = null;
    return eye;
  }

  lowerFog(): void {
    this.scene.fog = fogOf(this.surroundings);
  }

  eyeAt({ camera }: Viewpoint): Eye {
    const eye = new Eye();
    camera.getWorldPosition(eye.position);
    camera.getWorldQuaternion(eye.orientation);
    const toCenter = this.bounds.getCenter(new Vector3()).sub(eye.position);
    eye.distance = Math.max(toCenter.dot(eye.forward), this.size / 20);
    if (camera instanceof PerspectiveCamera) eye.fieldOfView = camera.fov;
    if (camera instanceof OrthographicCamera) {
      eye.isOrthographic = true;
      eye.fieldOfView = (Math.atan(camera.top / eye.distance) * 360) / Math.PI;
    }
    return eye;
  }

  draw(renderer: WebGLRenderer, eye: Eye): void {
    const { width, height } = renderer.domElement;
    for (const billboard of this.#billboards) billboard.face(eye);
    this.headlight.position.copy(eye.forward).negate();

    const atOrigin = Object.assign(new Eye(), { orientation: eye.orientation, fieldOfView: eye.fieldOfView });
    renderer.autoClear = false;
    renderer.render(this.sky, atOrigin.camera(width / height, 0.01, 10));
    renderer.clearDepth();
    renderer.render(this.scene, this.#camera(eye, width / height));
  }

  /** The nearest object at a place in the picture, which runs from -1 to 1 each way. */
  pick(eye: Eye, aspect: number, x: number, y: number): Object3D | undefined {
    const ray = new Raycaster();
    ray.params.Line.threshold = eye.span / 300;
    ray.params.Points.threshold = eye.span / 300;
    ray.setFromCamera(new Vector2(x, y), this.#camera(eye, aspect));
    return ray.intersectObject(this.model)[0]?.object;
  }

  setWireframe(wireframe: boolean): void {
    this.model.traverse(({ type, material }: Drawn) => {
      if (type === "Mesh" && material) material.wireframe = wireframe;
    });
  }

  /** Frees what the model holds on the graphics card. Materials stay, so that the next model finds their shaders. */
  dispose(): void {
    for (const scene of [this.scene, this.sky]) {
      scene.traverse(({ geometry, material }: Drawn) => {
        geometry?.dispose();
        material?.map?.dispose();
      });
    }
  }

  /** The depth buffer is spent on the model, with room for what moves out of its box. */
  #camera(eye: Eye, aspect: number): Camera {
    const gap = this.bounds.distanceToPoint(eye.position);
    const near = Math.max(gap / 10, Math.min(eye.distance / 100, this.size / 5000));
    return eye.camera(aspect, near, gap + 100 * this.size);
  }
}
