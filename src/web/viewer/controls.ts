import { Vector2, Vector3 } from "three";
import type { Eye } from "./eye.js";
import type { Gait } from "./stage.js";

/** What the controls act on. */
export interface Steered {
  readonly gait: Gait;
  /** How far a second of walking goes. */
  readonly speed: number;
  /** Lets `change` move the eye, and draws again. */
  steer(change: (eye: Eye) => void): void;
  click(event: PointerEvent): void;
  redraw(): void;
}

/** By their places on the keyboard, so that WASD is the same block in every layout. */
const KEYS = {
  forward: ["KeyW", "ArrowUp"],
  back: ["KeyS", "ArrowDown"],
  turnLeft: ["ArrowLeft"],
  turnRight: ["ArrowRight"],
  left: ["KeyA"],
  right: ["KeyD"],
  up: ["KeyE", "PageUp"],
  down: ["KeyQ", "PageDown"],
  nearer: ["Equal", "NumpadAdd"],
  farther: ["Minus", "NumpadSubtract"],
};

const RADIANS_EACH_SECOND = 1.6;

/** A press that moves fewer pixels than this is a click. */
const CLICK_PIXELS = 5;

/** Turns the mouse, fingers and keys into movements of the eye. */
export class Controls {
  readonly #pointers = new Map<number, Vector2>();
  readonly #held = new Set<string>();
  /** A key that is let go before the next frame still moves the eye in that one. */
  readonly #tapped = new Set<string>();
  #isHurrying = false;
  #dragged = 0;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly steered: Steered,
  ) {
    canvas.addEventListener("pointerdown", (event) => {
      if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
      this.#dragged = this.#pointers.size === 0 ? 0 : CLICK_PIXELS;
      this.#pointers.set(event.pointerId, new Vector2(event.clientX, event.clientY));
    });
    canvas.addEventListener("pointermove", (event) => this.#drag(event));
    canvas.addEventListener("pointerup", (event) => {
      const wasDown = this.#pointers.delete(event.pointerId);
      if (wasDown && event.button === 0 && this.#dragged < CLICK_PIXELS) steered.click(event);
    });
    canvas.addEventListener("pointercancel", (event) => this.#pointers.delete(event.pointerId));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener("keydown", (event) => this.#press(event));
    canvas.addEventListener("keyup", (event) => {
      this.#isHurrying = event.shiftKey;
      this.#held.delete(event.code);
    });
    canvas.addEventListener("blur", () => this.#held.clear());
  }

  /** Moves the eye by the keys that are down. */
  advance(seconds: number): void {
    const down = new Set([...this.#held, ...this.#tapped]);
    this.#tapped.clear();
    if (down.size === 0) return;
    const isDown = (codes: string[]) => Number(codes.some((code) => down.has(code)));
    const time = seconds * (this.#isHurrying ? 4 : 1);
    const ahead = (isDown(KEYS.forward) - isDown(KEYS.back)) * time;
    const turn = (isDown(KEYS.turnLeft) - isDown(KEYS.turnRight)) * time;
    const aside = (isDown(KEYS.right) - isDown(KEYS.left)) * time;
    const rise = (isDown(KEYS.up) - isDown(KEYS.down)) * time;
    const approach = (isDown(KEYS.nearer) - isDown(KEYS.farther)) * time;
    this.steered.steer((eye) => {
      if (this.steered.gait === "orbit") {
        eye.orbit(-turn * RADIANS_EACH_SECOND, -ahead * RADIANS_EACH_SECOND);
        eye.fly(new Vector3(aside, rise, 0).multiplyScalar(eye.span / 2));
        eye.zoom(Math.exp(-approach));
      } else {
        eye.turn(turn * RADIANS_EACH_SECOND, 0);
        this.#move(eye, new Vector3(aside, rise, -ahead - approach));
      }
    });
  }

  #press(event: KeyboardEvent): void {
    this.#isHurrying = event.shiftKey;
    const isOurs = Object.values(KEYS).some((codes) => codes.includes(event.code));
    if (!isOurs || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.#held.add(event.code);
    this.#tapped.add(event.code);
    this.steered.redraw();
  }

  #wheel(event: WheelEvent): void {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    this.steered.steer((eye) => this.#approach(eye, -pixels / 600));
  }

  #drag(event: PointerEvent): void {
    const last = this.#pointers.get(event.pointerId);
    if (!last) return;
    const now = new Vector2(event.clientX, event.clientY);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== last);
    this.#pointers.set(event.pointerId, now);
    this.#dragged += now.distanceTo(last);
    if (this.#dragged < CLICK_PIXELS) return;

    const side = Math.min(this.canvas.clientWidth, this.canvas.clientHeight);
    const { x, y } = now.clone().sub(last).divideScalar(side);
    this.steered.steer((eye) => {
      if (other) {
        this.#slide(eye, x / 2, y / 2);
        this.#approach(eye, Math.log((now.distanceTo(other) + 1) / (last.distanceTo(other) + 1)));
      } else if (event.buttons !== 1 || event.shiftKey) {
        this.#slide(eye, x, y);
      } else if (this.steered.gait === "orbit") {
        eye.orbit(-4 * x, -4 * y);
      } else {
        eye.turn(1.5 * x, 1.5 * y);
      }
    });
  }

  /** Drags the picture by these shares of its narrower side. */
  #slide(eye: Eye, x: number, y: number): void {
    const span = this.steered.gait === "orbit" ? eye.span : 2 * this.steered.speed;
    eye.fly(new Vector3(-x, y, 0).multiplyScalar(span));
  }

  #approach(eye: Eye, amount: number): void {
    if (this.steered.gait === "orbit") {
      eye.zoom(Math.exp(-amount));
    } else {
      this.#move(eye, new Vector3(0, 0, -2 * amount));
    }
  }

  /** Goes for so many seconds along each of the eye's axes. */
  #move(eye: Eye, seconds: Vector3): void {
    const step = seconds.multiplyScalar(this.steered.speed);
    if (this.steered.gait === "walk") {
      eye.walk(step);
    } else {
      eye.fly(step);
    }
  }
}
