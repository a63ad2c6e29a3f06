import { Vector3 } from 'three';

import type { App } from './app.js';

export type Point = [x: number, y: number, z: number];

/** `posed` in the browser's console. It tells tests what the last picture shows. */
export interface Probe {
  /** Nothing until a picture has been drawn with every asset that it needs. */
  shown(): { world: string; tick: number; actors: number } | undefined;
  /** An actor's joints in world space, as the GPU was given them. Nothing if it is out of sight. */
  joints(actor: number | bigint): Point[] | undefined;
  /** Where in the window a point of the world is. */
  project(point: Point): { x: number; y: number };
}

declare global {
  interface Window {
    posed?: Probe;
  }
}

export function probeOf(app: App): Probe {
  const { stage } = app;
  return {
    shown() {
      const moment = app.view?.picture?.moment;
      if (!app.view || !moment || stage.cast.loading || stage.stale) return undefined;
      return { world: app.view.session.world.name, tick: moment.tick, actors: moment.figures.size };
    },
    joints: (actor) =>
      stage.cast
        .all()
        .map((crowd) => crowd.jointsOf(BigInt(actor)))
        .find((joints) => joints !== undefined)
        ?.map((joint) => joint.toArray()),
    project: (point) => stage.orbit.project(new Vector3(...point)),
  };
}
