import { WebGLRenderer } from "three";
import { Stage } from "./stage.js";

const WIDTH = 320;
const HEIGHT = 240;

let renderer: WebGLRenderer | undefined;

/**
 * A picture of a model as it opens, as a data URL. A part is always framed, since its exporter's camera is often far off.
 */
export async function thumbnail(glb: Uint8Array<ArrayBuffer>): Promise<string> {
  renderer ??= smallRenderer();
  const stage = await Stage.of(glb);
  const entry = stage.gait === "orbit" ? undefined : stage.entry;
  const eye = entry ? stage.eyeAt(entry) : stage.overview();
  // Drawing would stall the page while new shaders compile. A hidden page has slow timers, and nobody to keep waiting.
  if (!document.hidden) await renderer.compileAsync(stage.scene, eye.camera(1, 1, 2));
  stage.draw(renderer, eye);
  // `toBlob` would wait until the browser is idle.
  const picture = renderer.domElement.toDataURL("image/jpeg", 0.85);
  stage.dispose();
  return picture;
}

function smallRenderer(): WebGLRenderer {
  const made = new WebGLRenderer({ antialias: true });
  made.setSize(WIDTH, HEIGHT, false);
  return made;
}
