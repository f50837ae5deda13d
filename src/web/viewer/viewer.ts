import { MathUtils, type Object3D, WebGLRenderer } from "three";
import { Controls, type Steered } from "./controls.js";
import { Eye } from "./eye.js";
import { Playback } from "./playback.js";
import type { Gait, Stage, Viewpoint } from "./stage.js";

const FLIGHT_SECONDS = 0.7;

/** After a pause, or on a slow machine, one frame moves things by no more than this. */
const LONGEST_FRAME_SECONDS = 0.25;

export const prefersStillness = (): boolean => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** A canvas in which a person looks at a stage. It draws only while something changes. */
export class Viewer implements Steered {
  readonly canvas = document.createElement("canvas");
  stage: Stage | undefined;
  playback: Playback | undefined;
  eye = new Eye();
  gait: Gait = "orbit";
  /** The viewpoint that the eye is at, and moves with, until the person steers away. */
  viewpoint: Viewpoint | undefined;
  onDrawn = (): void => {};
  /** Without it, a click does not search the model, which takes long in a large one. */
  onPicked: ((object: Object3D) => void) | undefined;

  readonly #renderer = new WebGLRenderer({ canvas: this.canvas, antialias: true });
  readonly #controls = new Controls(this.canvas, this);
  #flight: { from: Eye; to: Eye; seconds: number } | undefined;
  #isFrameAsked = false;
  #lastFrame: number | undefined;

  constructor() {
    new ResizeObserver(() => this.#resize()).observe(this.canvas);
    this.canvas.addEventListener("webglcontextrestored", () => this.redraw());
  }

  get speed(): number {
    const asked = this.stage?.surroundings.navigation?.speed || 1;
    const size = this.stage?.size ?? 1;
    // Many worlds leave the speed at a stroll, whatever their unit is.
    return MathUtils.clamp(3 * asked, size / 100, size / 4);
  }

  /** Takes the stage over, and frees the one before it. */
  show(stage: Stage | undefined): void {
    this.stage?.dispose();
    this.stage = stage;
    this.playback = stage && new Playback(stage);
    this.#flight = undefined;
    if (!stage) return;
    this.gait = stage.gait;
    this.viewpoint = stage.entry;
    this.eye = this.viewpoint ? stage.eyeAt(this.viewpoint) : stage.overview();
    this.redraw();
  }

  visit(viewpoint: Viewpoint): void {
    if (!this.stage) return;
    this.stage.lowerFog();
    this.flyTo(this.stage.eyeAt(viewpoint));
    this.viewpoint = viewpoint;
  }

  frame(): void {
    if (!this.stage) return;
    this.gait = "orbit";
    this.flyTo(this.stage.overview());
  }

  flyTo(to: Eye): void {
    this.viewpoint = undefined;
    this.#flight = { from: this.eye, to, seconds: prefersStillness() ? FLIGHT_SECONDS : 0 };
    this.redraw();
  }

  steer(change: (eye: Eye) => void): void {
    this.viewpoint = undefined;
    this.#flight = undefined;
    change(this.eye);
    this.redraw();
  }

  click({ offsetX, offsetY }: PointerEvent): void {
    if (!this.onPicked) return;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const object = this.stage?.pick(this.eye, width / height, (2 * offsetX) / width - 1, 1 - (2 * offsetY) / height);
    if (object) this.onPicked(object);
  }

  redraw(): void {
    if (this.#isFrameAsked) return;
    this.#isFrameAsked = true;
    requestAnimationFrame((time) => this.#nextFrame(time));
  }

  /** Draws at once. */
  draw(): void {
    if (!this.stage || this.canvas.clientWidth === 0) return;
    this.stage.draw(this.#renderer, this.eye);
    this.onDrawn();
  }

  #nextFrame(time: number): void {
    const elapsed = this.#lastFrame === undefined ? 1 / 60 : (time - this.#lastFrame) / 1000;
    const seconds = Math.min(elapsed, LONGEST_FRAME_SECONDS);
    this.#isFrameAsked = false;
    this.playback?.advance(seconds);
    this.#controls.advance(seconds);
    if (this.#flight) {
      const { from, to } = this.#flight;
      this.#flight.seconds += seconds;
      this.eye = Eye.between(from, to, MathUtils.smootherstep(this.#flight.seconds, 0, FLIGHT_SECONDS));
      if (this.#flight.seconds >= FLIGHT_SECONDS) this.#flight = undefined;
    } else if (this.stage && this.viewpoint) {
      this.eye = this.stage.eyeAt(this.viewpoint);
    }
    this.draw();
    if (this.#flight || this.playback?.isPlaying) this.redraw();
    this.#lastFrame = this.#isFrameAsked ? time : undefined;
  }

  #resize(): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width === 0 || height === 0) return;
    this.#renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    this.draw();
  }
}
