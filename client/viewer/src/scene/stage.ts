import { Frustum, Matrix4, type Ray, Scene, type Sphere, Vector3, WebGLRenderer } from 'three';

import type { Hit } from '../../generated/posed/v1/query_pb.js';
import { UP } from '../geometry.js';
import type { Client } from '../rpc/client.js';
import type { Figure, Moment } from '../world/moment.js';
import type { Reading } from '../world/readings.js';
import { Cast } from './cast.js';
import { Ground } from './ground.js';
import { hazeUniforms, SKY } from './haze.js';
import { FIRST_LAYERS, type Layer } from './layers.js';
import { markHit, markIkTargets, markSelection, markTrajectory } from './marks.js';
import { Orbit } from './orbit.js';
import { Sketch } from './sketch.js';

/** How far away the camera starts, in radii of the actor that it looks at. */
const LONE_RADII = 5.5;
const CROWD_RADII = 7.5;
/** From the actor to the eye, when no crowd decides: in front, to its right and above. */
const LONE_SIDE = new Vector3(-0.55, 0.3, 1);

/** Everything that a picture depends on, but for the camera and the layers. */
export interface Picture {
  readonly moment: Moment | undefined;
  readonly selected: bigint | undefined;
  readonly hit: Hit | undefined;
  readonly readings: ReadonlyMap<bigint, Reading>;
}

/** The canvas. It draws only when asked to, and knows when it ought to be. */
export class Stage {
  readonly orbit: Orbit;
  readonly cast: Cast;
  readonly layers = new Set<Layer>(FIRST_LAYERS);
  /** The last picture is out of date. */
  stale = true;

  private readonly renderer: WebGLRenderer;
  private readonly scene = new Scene();
  private readonly ground = new Ground();
  private readonly sketch = new Sketch();

  /** Throws if the browser has no WebGL 2. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    client: Client,
    onError: (error: unknown) => void,
  ) {
    const invalidate = (): void => void (this.stale = true);
    this.renderer = new WebGLRenderer({ canvas, antialias: true, stencil: true });
    this.renderer.setClearColor(SKY);
    this.orbit = new Orbit(canvas, invalidate);
    this.cast = new Cast(client, invalidate, onError);
    this.scene.add(this.ground.mesh, this.cast.group, this.sketch.group);
    new ResizeObserver(invalidate).observe(canvas);
    canvas.addEventListener('webglcontextrestored', invalidate);
  }

  show(layer: Layer, shown: boolean): void {
    if (shown) this.layers.add(layer);
    else this.layers.delete(layer);
    this.stale = true;
  }

  draw(picture: Picture): void {
    this.stale = false;
    const frustum = this.fitCamera();
    for (const [crowd, figures] of this.cast.assign(picture.moment?.figures.values() ?? [])) {
      crowd.update(figures, frustum, this.layers);
    }
    this.mark(picture);
    this.renderer.render(this.scene, this.orbit.camera);
  }

  /** Nothing until its asset has come. */
  boundsOf(figure: Figure): Sphere | undefined {
    return this.cast.crowdOf(figure)?.boundsOf(figure);
  }

  /** Looks at one actor, with the others behind it. False if its asset has not come yet. */
  frame(subject: Figure, { figures }: Moment): boolean {
    const bounds = this.boundsOf(subject);
    if (!bounds) return false;
    const side = LONE_SIDE.clone().applyQuaternion(subject.rotation);
    const away = new Vector3();
    for (const { position } of figures.values()) away.add(subject.position).sub(position);
    side.add(away.projectOnPlane(UP).setLength(0.9)).setY(0).normalize().setY(LONE_SIDE.y);
    const alone = figures.size === 1;
    // Looking at its head leaves room for those behind.
    if (!alone) bounds.center.y += 0.7 * bounds.radius;
    this.orbit.frame(bounds, alone ? LONE_RADII : CROWD_RADII, side);
    return true;
  }

  /** The nearest actor along a ray, judged by the page alone. */
  pick(ray: Ray): bigint | undefined {
    const touched = this.cast.all().flatMap((crowd) => crowd.pick(ray));
    return touched.sort((a, b) => a.distance - b.distance).at(0)?.actor;
  }

  private fitCamera(): Frustum {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const ratio = Math.min(devicePixelRatio, 2);
    if (
      this.canvas.width !== Math.floor(width * ratio) ||
      this.canvas.height !== Math.floor(height * ratio)
    ) {
      this.renderer.setDrawingBufferSize(width, height, ratio);
    }
    const { camera, distance } = this.orbit;
    camera.aspect = width / Math.max(height, 1);
    camera.near = distance / 50;
    camera.far = hazeUniforms.hazeEnd.value = 40 + 8 * distance;
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
    this.ground.spreadUnder(camera.position, camera.far);
    return new Frustum().setFromProjectionMatrix(
      new Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse),
    );
  }

  private mark({ moment, selected, hit, readings }: Picture): void {
    const { sketch, layers } = this;
    sketch.clear();
    for (const figure of moment?.figures.values() ?? []) {
      const crowd = this.cast.crowdOf(figure);
      if (!crowd) continue;
      const height = crowd.heightOf(figure);
      const state = readings.get(figure.id)?.state;
      if (state && layers.has('ik')) markIkTargets(sketch, state, height);
      if (state && layers.has('trajectories')) markTrajectory(sketch, figure, state, height);
      if (figure.id === hit?.actor) markHit(sketch, hit, height);
      if (figure.id === selected) {
        markSelection(sketch, crowd.boundsOf(figure).center.setY(figure.position.y), height);
      }
    }
  }
}
