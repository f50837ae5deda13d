import { type AnimationAction, AnimationMixer, LoopOnce } from "three";
import type { Stage } from "./stage.js";

/** Plays one of a model's animations at a time. */
export class Playback {
  isPlaying = false;
  readonly #mixer: AnimationMixer;
  #action: AnimationAction | undefined;

  constructor(private readonly stage: Stage) {
    this.#mixer = new AnimationMixer(stage.model);
    this.#mixer.addEventListener("finished", () => {
      this.isPlaying = false;
    });
  }

  /** How far the animation has come, from 0 to 1. */
  get progress(): number {
    return this.#action ? this.#action.time / (this.#action.getClip().duration || 1) : 0;
  }

  choose(index: number, loops: boolean): void {
    const clip = this.stage.clips[index];
    this.#mixer.stopAllAction();
    this.#action = clip && this.#mixer.clipAction(clip).play();
    if (this.#action && !loops) this.#action.setLoop(LoopOnce, 1).clampWhenFinished = true;
  }

  toggle(): void {
    if (!this.isPlaying && this.progress >= 1) this.#action?.reset();
    this.isPlaying = !this.isPlaying;
  }

  seek(progress: number): void {
    if (!this.#action) return;
    this.isPlaying = false;
    this.#action.paused = false;
    this.#action.time = progress * this.#action.getClip().duration;
    this.#mixer.update(0);
  }

  advance(seconds: number): void {
    if (this.isPlaying) this.#mixer.update(seconds);
  }
}
