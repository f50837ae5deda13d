import { type Box3, MathUtils, Matrix4, OrthographicCamera, PerspectiveCamera, Quaternion, Vector3 } from "three";

const UP = new Vector3(0, 1, 0);
const RIGHT = new Vector3(1, 0, 0);

/** Where the person looks from. It orbits a pivot, which lies `distance` straight ahead. */
export class Eye {
  readonly position = new Vector3();
  readonly orientation = new Quaternion();
  distance = 1;
  /** In degrees, across the narrower side of the picture. */
  fieldOfView = 40;
  /** If so, it shows as much at every depth as it would show at the pivot. */
  isOrthographic = false;

  static looking(from: Vector3, at: Vector3, fieldOfView = 40): Eye {
    const eye = new Eye();
    eye.position.copy(from);
    eye.orientation.setFromRotationMatrix(new Matrix4().lookAt(from, at, UP));
    eye.distance = from.distanceTo(at);
    eye.fieldOfView = fieldOfView;
    return eye;
  }

  /** Sees the whole of a box, from the front, the right and above. */
  static framing(box: Box3): Eye {
    const center = box.getCenter(new Vector3());
    const radius = box.getSize(new Vector3()).length() / 2 || 1;
    const back = new Vector3(0.55, 0.5, 1).setLength(radius / Math.sin(MathUtils.degToRad(15)));
    return Eye.looking(back.add(center), center, 30);
  }

  /** The eye that is a `share` of the way from one to another. */
  static between(from: Eye, to: Eye, share: number): Eye {
    const eye = new Eye();
    eye.orientation.slerpQuaternions(from.orientation, to.orientation, share);
    eye.distance = MathUtils.lerp(from.distance, to.distance, share);
    eye.fieldOfView = MathUtils.lerp(from.fieldOfView, to.fieldOfView, share);
    eye.isOrthographic = to.isOrthographic;
    eye.#faceFromDistance(from.pivot.lerp(to.pivot, share));
    return eye;
  }

  get forward(): Vector3 {
    return new Vector3(0, 0, -1).applyQuaternion(this.orientation);
  }

  get pivot(): Vector3 {
    return this.forward.multiplyScalar(this.distance).add(this.position);
  }

  /** How much the narrower side of the picture shows at the pivot. */
  get span(): number {
    return 2 * this.distance * Math.tan(MathUtils.degToRad(this.fieldOfView) / 2);
  }

  /** Turns left and up by these angles, but never over onto its head. */
  turn(left: number, up: number): void {
    const uprightness = (orientation: Quaternion) => UP.clone().applyQuaternion(orientation).y;
    const tilted = this.orientation.clone().multiply(new Quaternion().setFromAxisAngle(RIGHT, up));
    if (uprightness(tilted) >= Math.min(0, uprightness(this.orientation))) this.orientation.copy(tilted);
    this.orientation.premultiply(new Quaternion().setFromAxisAngle(UP, left)).normalize();
  }

  orbit(left: number, up: number): void {
    const pivot = this.pivot;
    this.turn(left, up);
    this.#faceFromDistance(pivot);
  }

  /** Multiplies the distance to the pivot. */
  zoom(factor: number): void {
    const pivot = this.pivot;
    this.distance *= factor;
    this.#faceFromDistance(pivot);
  }

  /** Moves by a step in its own axes: right, up and back. */
  fly(step: Vector3): void {
    this.position.add(step.clone().applyQuaternion(this.orientation));
  }

  /** Moves as `fly` does, but looking up or down does not lead off the ground. */
  walk(step: Vector3): void {
    const right = RIGHT.clone().applyQuaternion(this.orientation).setY(0).normalize();
    this.position.addScaledVector(right, step.x).addScaledVector(UP, step.y);
    this.position.addScaledVector(right.cross(UP), step.z);
  }

  camera(aspect: number, near: number, far: number): PerspectiveCamera | OrthographicCamera {
    const height = this.span / Math.min(aspect, 1);
    const width = height * aspect;
    const camera = this.isOrthographic
      ? new OrthographicCamera(-width / 2, width / 2, height / 2, -height / 2, -far, far)
      : new PerspectiveCamera(MathUtils.radToDeg(2 * Math.atan(height / 2 / this.distance)), aspect, near, far);
    camera.position.copy(this.position);
    camera.quaternion.copy(this.orientation);
    camera.updateMatrixWorld();
    return camera;
  }

  #faceFromDistance(pivot: Vector3): void {
    this.position.copy(pivot).addScaledVector(this.forward, -this.distance);
  }
}
