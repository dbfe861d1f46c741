// The splats in Spark, with their boxes. It draws only when something has changed.

import { SparkRenderer, SplatMesh } from "@sparkjsdev/spark";
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

import { boundsOf, boxMatrix, FOV, startingPoint } from "./framing.js";

const EDGES = new THREE.EdgesGeometry(new THREE.BoxGeometry());
const [TURN, ZOOM] = [Math.PI / 12, 0.85]; // for one key press
const KEYS = {
  ArrowLeft: (controls) => controls.rotateLeft(-TURN),
  ArrowRight: (controls) => controls.rotateLeft(TURN),
  ArrowUp: (controls) => controls.rotateUp(-TURN),
  ArrowDown: (controls) => controls.rotateUp(TURN),
  "+": (controls) => controls.dollyIn(ZOOM),
  "=": (controls) => controls.dollyIn(ZOOM),
  "-": (controls) => controls.dollyOut(ZOOM),
};

export class Viewer {
  #scene = new THREE.Scene();
  #world = new THREE.Group(); // the layout's metres, shrunk or grown to a diagonal of 2
  #boxes = new THREE.Group();
  #camera = new THREE.PerspectiveCamera(FOV, 1, 0.02, 100);
  #size = new THREE.Vector3();
  #renderer;
  #spark;
  #controls;
  #splats;
  #frame;

  /** The canvas fills its parent. */
  constructor(canvas, context) {
    this.#renderer = new THREE.WebGLRenderer({ canvas, context });
    this.#spark = new SparkRenderer({ renderer: this.#renderer, onDirty: () => this.#draw() });
    this.#scene.background = new THREE.Color(getComputedStyle(canvas).getPropertyValue("--stage"));
    this.#scene.add(this.#spark, this.#world.add(this.#boxes));
    this.#controls = this.#steer(canvas);
    this.#resize(canvas.parentNode);
    new ResizeObserver(() => this.#resize(canvas.parentNode)).observe(canvas.parentNode);
  }

  /** Show a PLY, framed on `boxes` so that a wide ground does not shrink the objects. */
  async load(url, boxes, signal) {
    const reply = await fetch(url, { signal });
    if (!reply.ok) throw new Error(`the server answered ${reply.status}`);
    const fileBytes = await reply.arrayBuffer();
    const splats = await new SplatMesh({ fileBytes, extSplats: true }).initialized;
    if (signal.aborted) return splats.dispose();
    splats.quaternion.set(1, 0, 0, 0); // the PLY has Y down
    this.#splats?.removeFromParent().dispose();
    this.#world.add((this.#splats = splats));

    const bounds = boundsOf(boxes);
    const scale = 2 / bounds.getSize(this.#size).length();
    this.#size.multiplyScalar(scale);
    this.#world.scale.setScalar(scale);
    bounds.getCenter(this.#world.position).multiplyScalar(-scale);
    this.resetView();
    this.#scene.updateMatrixWorld();
    await this.#spark.update({ scene: this.#scene, camera: this.#camera });
    this.#draw();
  }

  /** Each box has a `colour` besides its place. */
  outline(boxes) {
    for (const lines of this.#boxes.children) lines.material.dispose();
    this.#boxes.clear();
    for (const box of boxes) {
      const lines = new THREE.LineSegments(
        EDGES,
        new THREE.LineBasicMaterial({ color: box.colour }),
      );
      lines.matrixAutoUpdate = false;
      lines.matrix = boxMatrix(box);
      this.#boxes.add(lines);
    }
    this.#draw();
  }

  resetView() {
    this.#controls.target.set(0, 0, 0);
    this.#camera.position.copy(startingPoint(this.#size, this.#camera.aspect));
    this.#controls.update();
  }

  #steer(canvas) {
    const controls = new OrbitControls(this.#camera, canvas);
    Object.assign(controls, { minDistance: 0.2, maxDistance: 30, enableZoom: false });
    controls.addEventListener("change", () => this.#draw());
    // Until the user takes hold of the scene, the wheel scrolls the page.
    canvas.addEventListener("pointerdown", () => canvas.focus({ preventScroll: true }));
    canvas.addEventListener("focus", () => (controls.enableZoom = true));
    canvas.addEventListener("blur", () => (controls.enableZoom = false));
    canvas.addEventListener("keydown", (event) => {
      if (!(event.key in KEYS) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      KEYS[event.key](controls);
    });
    return controls;
  }

  #resize({ clientWidth, clientHeight }) {
    this.#renderer.setDrawingBufferSize(clientWidth, clientHeight, Math.min(devicePixelRatio, 2));
    this.#camera.aspect = clientWidth / clientHeight;
    this.#camera.updateProjectionMatrix();
    this.#draw();
  }

  #draw() {
    if (!this.#splats) return;
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      this.#renderer.render(this.#scene, this.#camera);
    });
  }
}
