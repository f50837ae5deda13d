import { WebGLRenderer } from "three";
import { Stage } from "./stage.js";

const WIDTH = 320;
const HEIGHT = 240;

let renderer: WebGLRenderer | undefined;

/** A picture of a model as it opens. A part is always framed, since its exporter's camera is often far off. */
export async function thumbnail(glb: Uint8Array<ArrayBuffer>): Promise<Blob> {
  renderer ??= new WebGLRenderer({ antialias: true });
  renderer.setSize(WIDTH, HEIGHT, false);
  const stage = await Stage.of(glb);
  const entry = stage.gait === "orbit" ? undefined : stage.entry;
  stage.draw(renderer, entry ? stage.eyeAt(entry) : stage.overview());
  const canvas = renderer.domElement;
  const picture = new Promise<Blob | null>((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.85));
  stage.dispose();
  return (await picture) ?? new Blob();
}
