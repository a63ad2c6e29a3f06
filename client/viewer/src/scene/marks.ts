// What is drawn in world space beside the actors. Sizes follow the actor's height.

import type { Vector3 } from 'three';

import type { ActorState } from '../../generated/posed/v1/actor_pb.js';
import type { Hit } from '../../generated/posed/v1/query_pb.js';
import { toVector } from '../geometry.js';
import type { Figure } from '../world/moment.js';
import type { Sketch } from './sketch.js';

const SELECTION = 0xffb547;
const IK_TARGET = 0xff6ad5;
const IK_POLE = 0xb48cff;
const PATH = 0x4fe0c0;
const HIT = 0xff4040;

export function markSelection(sketch: Sketch, ground: Vector3, height: number): void {
  sketch.ring(ground, 0.32 * height, SELECTION);
}

/** Each goal, with a rod to where the chain's end got to, and each pole. */
export function markIkTargets(sketch: Sketch, state: ActorState, height: number): void {
  for (const { target, weight, pole, solvedEnd, animatedMid } of state.ikChains) {
    if (!target || weight === 0) continue;
    sketch.dot(toVector(target), 0.028 * height, IK_TARGET);
    sketch.rod(toVector(target), toVector(solvedEnd), 0.004 * height, IK_TARGET);
    if (!pole) continue;
    sketch.dot(toVector(pole), 0.018 * height, IK_POLE);
    sketch.rod(toVector(pole), toVector(animatedMid), 0.002 * height, IK_POLE);
  }
}

/** The path that the matcher is searching for, with an arrow for the facing at each point. */
export function markTrajectory(
  sketch: Sketch,
  figure: Figure,
  state: ActorState,
  height: number,
): void {
  let last = figure.position;
  for (const { position, facing } of state.matching?.trajectory ?? []) {
    const point = toVector(position);
    sketch.rod(last, point, 0.007 * height, PATH);
    sketch.ring(point, 0.06 * height, PATH);
    sketch.rod(
      point,
      toVector(facing)
        .setLength(0.14 * height)
        .add(point),
      0.011 * height,
      PATH,
    );
    last = point;
  }
}

/** The point, and the normal there. */
export function markHit(sketch: Sketch, hit: Hit, height: number): void {
  const point = toVector(hit.point);
  sketch.dot(point, 0.02 * height, HIT);
  sketch.rod(
    point,
    toVector(hit.normal)
      .setLength(0.2 * height)
      .add(point),
    0.004 * height,
    HIT,
  );
}
