import { Mesh, MeshBasicMaterial, type Object3D, RingGeometry, Vector3 } from "three";
import { Eye } from "../viewer/eye.js";
import { type Gait, Stage } from "../viewer/stage.js";
import { prefersStillness, Viewer } from "../viewer/viewer.js";
import { button, fill, h, select } from "./dom.js";
import type { Exhibit, Link, Sight } from "./exhibit.js";

const GAITS: Record<Gait, { label: string; mouse: string; touch: string }> = {
  orbit: {
    label: "Orbit",
    mouse: "Drag or arrows to turn · Wheel or + − to zoom · Shift-drag to slide",
    touch: "Drag to turn · Pinch to zoom",
  },
  walk: {
    label: "Walk",
    mouse: "Arrows or WASD to walk · Drag to look · Q E down and up · Shift to run",
    touch: "Drag to look · Spread two fingers to walk",
  },
  fly: {
    label: "Fly",
    mouse: "Arrows or WASD to fly · Drag to steer · Q E down and up · Shift for speed",
    touch: "Drag to steer · Spread two fingers to fly",
  },
};

/** The viewer with its controls. */
export class Display extends HTMLElement {
  viewer: Viewer | undefined;
  /** Called when the person clicks something that has a link. */
  onLink = (_link: Link): void => {};
  /** Called with the name of the outermost object that was clicked. */
  onObject = (_name: string): void => {};

  #ring: Mesh | undefined;

  /** `canSave` tells whether the page has a Save button, which a saved page does not. */
  constructor(private readonly page: { canSave: boolean }) {
    super();
  }

  /** Shows an exhibit, from its viewpoint of this name if it has one. */
  async show(exhibit: Exhibit, viewpointName?: string | null, signal?: AbortSignal): Promise<void> {
    const stage = exhibit.glb && (await Stage.of(exhibit.glb));
    if (signal?.aborted) return;
    if (!stage) return this.showText("This file could not be converted.");
    try {
      this.viewer ??= new Viewer();
    } catch {
      const advice = this.page.canSave ? "It can still be saved." : "Turn it on, or open this page in another browser.";
      return this.showText(`This browser has WebGL turned off, so the model cannot be drawn. ${advice}`);
    }
    const viewer = this.viewer;
    if (exhibit.level) outlineLevel(stage);
    viewer.show(stage);
    const hasTargets = exhibit.links.length > 0 || exhibit.level !== null;
    viewer.onPicked = hasTargets ? (object) => this.#picked(object, exhibit) : undefined;
    this.#ring = undefined;
    this.goTo(viewpointName);

    Object.assign(viewer.canvas, {
      tabIndex: 0,
      role: "application",
      ariaLabel: "The model. Arrow keys move the view.",
    });
    const parts = [tools(viewer, stage), help(viewer), player(viewer, exhibit)];
    viewer.onDrawn = () => {
      for (const part of parts) part?.update();
    };
    fill(
      this,
      viewer.canvas,
      parts.map((part) => part?.element),
    );
    if (document.activeElement === document.body) viewer.canvas.focus({ preventScroll: true });
  }

  showText(text: string): void {
    this.viewer?.show(undefined);
    fill(this, h("p", { className: "placeholder" }, text));
  }

  goTo(viewpointName: string | null | undefined): void {
    const viewpoint = this.viewer?.stage?.viewpoints.find(({ name }) => name === viewpointName);
    if (viewpoint) this.viewer?.visit(viewpoint);
  }

  /** Flies to a place, and draws a ring round it. */
  lookAt({ from, at, size }: Sight): void {
    const viewer = this.viewer;
    if (!viewer?.stage) return;
    const eye = Eye.looking(new Vector3(...from), new Vector3(...at), 50);
    this.#ring ??= ring();
    this.#ring.position.copy(eye.pivot);
    this.#ring.scale.setScalar(Math.max(size * 0.65, eye.span / 15));
    viewer.stage.scene.add(this.#ring);
    viewer.gait = "orbit";
    viewer.flyTo(eye);
  }

  #picked(object: Object3D, { links }: Exhibit): void {
    const chain = [object];
    object.traverseAncestors((ancestor) => chain.push(ancestor));
    const url = chain.find(({ userData }) => userData.url !== undefined)?.userData.url;
    const link = links.find(({ key }) => key === url);
    if (link) this.onLink(link);
    const name = chain.findLast(({ userData }) => userData.name !== undefined)?.userData.name;
    if (name) this.onObject(name);
  }
}

customElements.define("wrlconv-display", Display);

/** Some controls, and how to bring them up to date with the viewer. */
interface Part {
  element: HTMLElement;
  update(): void;
}

function tools(viewer: Viewer, stage: Stage): Part {
  const toggle = (label: string, isOn: boolean, set: (isOn: boolean) => void) => {
    const element = button(label, () => {
      element.ariaPressed = String(element.ariaPressed !== "true");
      set(element.ariaPressed === "true");
      viewer.redraw();
    });
    return Object.assign(element, { ariaPressed: String(isOn) });
  };
  const viewpoints = select(
    stage.viewpoints.map(({ label }, index) => [String(index), label]),
    (index) => {
      const viewpoint = stage.viewpoints[Number(index)];
      if (!viewpoint) return;
      viewer.gait = stage.gait;
      viewer.visit(viewpoint);
    },
  );
  viewpoints.ariaLabel = "Viewpoint";
  viewpoints.prepend(h("option", { value: "", disabled: true }, "Viewpoints"));
  const gaits = select(
    Object.entries(GAITS).map(([gait, { label }]) => [gait, label]),
    (gait) => {
      viewer.gait = gait as Gait;
      viewer.redraw();
    },
  );
  gaits.ariaLabel = "Way of moving";
  const element = h(
    "div",
    { className: "tools" },
    stage.viewpoints.length > 0 && viewpoints,
    gaits,
    button("Fit", () => viewer.frame()),
    toggle("Wireframe", false, (isOn) => stage.setWireframe(isOn)),
    toggle("Headlight", stage.headlight.visible, (isOn) => {
      stage.headlight.visible = isOn;
    }),
  );
  const update = () => {
    const viewpoint = viewer.viewpoint ? String(stage.viewpoints.indexOf(viewer.viewpoint)) : "";
    // Setting a list's value on every frame would disturb it while it is open.
    if (viewpoints.value !== viewpoint) viewpoints.value = viewpoint;
    if (gaits.value !== viewer.gait) gaits.value = viewer.gait;
  };
  return { element, update };
}

function help(viewer: Viewer): Part {
  const element = h("p", { className: "help" });
  const device = matchMedia("(pointer: coarse)").matches ? "touch" : "mouse";
  return { element, update: () => setText(element, GAITS[viewer.gait][device]) };
}

function player(viewer: Viewer, { report }: Exhibit): Part | undefined {
  const playback = viewer.playback;
  const animations = report.animations ?? [];
  if (!playback || animations.length === 0) return undefined;
  const choose = (index: number, plays: boolean) => {
    playback.choose(index, animations[index]?.plays_by_itself ?? false);
    playback.isPlaying = plays;
    viewer.redraw();
  };
  const play = button("Play", () => {
    playback.toggle();
    viewer.redraw();
  });
  const names = select(
    animations.map(({ name }, index) => [String(index), name]),
    (index) => choose(Number(index), true),
  );
  names.ariaLabel = "Animation";
  const time = h("input", { type: "range", min: "0", max: "1", step: "0.005", ariaLabel: "Time" });
  time.oninput = () => {
    playback.seek(time.valueAsNumber);
    viewer.redraw();
  };
  choose(0, Boolean(animations[0]?.plays_by_itself) && !prefersStillness());
  const update = () => {
    setText(play, playback.isPlaying ? "Pause" : "Play");
    time.valueAsNumber = playback.progress;
  };
  return { element: h("div", { className: "player" }, play, animations.length > 1 && names, time), update };
}

function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** See-through faces alone give no sense of a level's shape, so its edges are drawn too. */
function outlineLevel(stage: Stage): void {
  const level = stage.model.getObjectByName("level");
  if (!(level instanceof Mesh)) return;
  const edges = new MeshBasicMaterial({ wireframe: true, transparent: true, opacity: 0.16, depthWrite: false });
  stage.scene.add(new Mesh(level.geometry, edges).translateOnAxis(level.position, 1));
  level.raycast = () => {};
  // Faces of problems lie exactly on the level's, and would flicker.
  Object.assign(level.material, { polygonOffset: true, polygonOffsetFactor: 2, polygonOffsetUnits: 2 });
}

/** A ring that shows through everything, and always faces the eye. */
function ring(): Mesh {
  const mesh = new Mesh(new RingGeometry(0.985, 1, 96), new MeshBasicMaterial({ depthTest: false, transparent: true }));
  mesh.renderOrder = 1;
  mesh.onBeforeRender = (_renderer, _scene, camera) => {
    mesh.quaternion.copy(camera.quaternion);
    mesh.updateMatrixWorld();
  };
  return mesh;
}
