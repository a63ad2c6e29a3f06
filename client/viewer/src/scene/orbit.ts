import { PerspectiveCamera, type Ray, Raycaster, type Sphere, Vector2, Vector3 } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

/** The time constant with which it follows. */
const FOLLOW_SECONDS = 0.25;
/** It stops following within this share of its distance, so that a still scene is not redrawn. */
const FOLLOW_SLACK = 1e-3;

/** A camera that the mouse turns about a target. */
export class Orbit {
  readonly camera = new PerspectiveCamera(38);
  private readonly controls: OrbitControls;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    onChange: () => void,
  ) {
    this.camera.position.set(3, 2.5, 7);
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.target.set(0, 1, 0);
    this.controls.minDistance = 0.05;
    this.controls.maxDistance = 5000;
    this.controls.screenSpacePanning = false;
    this.controls.addEventListener('change', onChange);
    this.controls.update();
  }

  get target(): Vector3 {
    return this.controls.target;
  }

  get distance(): number {
    return this.controls.getDistance();
  }

  /** Looks at a sphere from so many of its radii away. `side` leads from it to the eye. */
  frame(subject: Sphere, radii: number, side: Vector3): void {
    this.target.copy(subject.center);
    this.camera.position
      .copy(side)
      .setLength(radii * subject.radius)
      .add(subject.center);
    this.controls.update();
  }

  /** Slides over the ground by some of `gap`, and says by how much. */
  follow(gap: Vector3, seconds: number): Vector3 {
    const step = gap.clone().setY(0);
    if (step.length() < FOLLOW_SLACK * this.distance) return new Vector3();
    step.multiplyScalar(1 - Math.exp(-seconds / FOLLOW_SECONDS));
    this.target.add(step);
    this.camera.position.add(step);
    this.controls.update();
    return step;
  }

  /** The way that it looks, laid flat. */
  ahead(): Vector3 {
    const angle = this.controls.getAzimuthalAngle();
    return new Vector3(-Math.sin(angle), 0, -Math.cos(angle));
  }

  /** Through a point of the window. */
  rayAt(x: number, y: number): Ray {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const caster = new Raycaster();
    const point = new Vector2((2 * (x - left)) / width - 1, 1 - (2 * (y - top)) / height);
    caster.setFromCamera(point, this.camera);
    return caster.ray;
  }

  /** Where in the window a point of the world is. */
  project(point: Vector3): { x: number; y: number } {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const { x, y } = point.clone().project(this.camera);
    return { x: left + ((x + 1) * width) / 2, y: top + ((1 - y) * height) / 2 };
  }
}
