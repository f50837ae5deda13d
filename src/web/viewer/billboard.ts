import { Matrix4, type Object3D, Quaternion, Vector3 } from "three";
import type { Eye } from "./eye.js";

/** An object that turns its +Z to the eye: about its axis, or freely if that is zero. */
export class Billboard {
  readonly #atRest: Quaternion;

  constructor(
    private readonly object: Object3D,
    private readonly axis: Vector3,
  ) {
    this.#atRest = object.quaternion.clone();
    axis.normalize();
  }

  face(eye: Eye): void {
    const { object, axis } = this;
    object.quaternion.copy(this.#atRest);
    object.updateWorldMatrix(true, false);
    const toLocal = object.matrixWorld.clone().invert();
    const toEye = eye.position.clone().applyMatrix4(toLocal);
    const turn = new Quaternion();
    if (axis.lengthSq() === 0) {
      const up = new Vector3(0, 1, 0).applyQuaternion(eye.orientation).transformDirection(toLocal);
      turn.setFromRotationMatrix(new Matrix4().lookAt(toEye, new Vector3(), up));
    } else {
      const from = new Vector3(0, 0, 1).projectOnPlane(axis);
      const to = toEye.projectOnPlane(axis);
      turn.setFromAxisAngle(axis, Math.atan2(from.clone().cross(to).dot(axis), from.dot(to)));
    }
    object.quaternion.multiply(turn);
  }
}
