import { Box3, Matrix4, Quaternion, Vector3 } from 'three';

import type { Joint } from '../../generated/posed/v1/clip_pb.js';
import { toMatrix, toQuaternion } from '../geometry.js';
import { type Figure, TRANSFORM_SIZE } from '../world/moment.js';

/** Radians: what rounding may leave of a joint's rest rotation. */
const REST_TOLERANCE = 2e-3;

const translation = new Vector3();
const rotation = new Quaternion();
const scale = new Vector3();
const placement = new Matrix4();

/** A skeleton, ready to turn local transforms into world matrices. */
export class Rig {
  readonly parents: readonly (number | undefined)[];
  /** Each joint's model matrix in the rest pose. */
  readonly rest: readonly Matrix4[];
  /** The longest side of the box around the rest pose, or 1 for a single point. */
  readonly size: number;
  private readonly parentsFirst: readonly number[];
  private readonly restRotations: readonly Quaternion[];
  private readonly world: readonly Matrix4[];

  constructor(joints: readonly Joint[]) {
    this.parents = joints.map((joint) => joint.parent);
    this.parentsFirst = parentsFirst(this.parents);
    this.restRotations = joints.map((joint) => toQuaternion(joint.rest?.rotation));
    this.rest = joints.map((joint) => toMatrix(joint.rest));
    this.world = joints.map(() => new Matrix4());
    this.chain(this.rest, new Matrix4());
    this.size = extentOf(this.rest.map(originOf)) || 1;
  }

  /** Each joint's world matrix. The next call overwrites them. */
  pose(figure: Figure): readonly Matrix4[] {
    const { local } = figure;
    this.world.forEach((matrix, joint) => {
      const start = joint * TRANSFORM_SIZE;
      matrix.compose(
        translation.fromArray(local, start),
        rotation.fromArray(local, start + 3),
        scale.fromArray(local, start + 7),
      );
    });
    this.chain(this.world, placementOf(figure, placement));
    return this.world;
  }

  isAtRest(figure: Figure, joint: number): boolean {
    rotation.fromArray(figure.local, joint * TRANSFORM_SIZE + 3);
    return rotation.angleTo(this.restRotations[joint]) < REST_TOLERANCE;
  }

  /** The pairs of parent and child that are bones: a root only carries the body about. */
  bones(): [number, number][] {
    const all = this.parents.flatMap((parent, joint): [number, number][] =>
      parent === undefined ? [] : [[parent, joint]],
    );
    // Motion capture often rests with its hips at the origin, and they are part of the body.
    const standing = this.rest.every((matrix) => originOf(matrix).y > -0.1 * this.size);
    const inBody = all.filter(([parent]) => !(standing && this.isCarrier(parent)));
    return inBody.length > 0 ? inBody : all;
  }

  /** It is at the model's origin, as is all above it. */
  private isCarrier(joint: number): boolean {
    const parent = this.parents[joint];
    const atOrigin = originOf(this.rest[joint]).length() < 1e-3 * this.size;
    return atOrigin && (parent === undefined || this.isCarrier(parent));
  }

  private chain(matrices: readonly Matrix4[], root: Matrix4): void {
    for (const joint of this.parentsFirst) {
      const parent = this.parents[joint];
      matrices[joint].premultiply(parent === undefined ? root : matrices[parent]);
    }
  }
}

export function placementOf(figure: Figure, out: Matrix4): Matrix4 {
  return out.compose(figure.position, figure.rotation, scale.setScalar(figure.scale));
}

export function originOf(matrix: Matrix4): Vector3 {
  return new Vector3().setFromMatrixPosition(matrix);
}

export function extentOf(points: Vector3[]): number {
  return points.length === 0
    ? 0
    : Math.max(...new Box3().setFromPoints(points).getSize(new Vector3()));
}

function parentsFirst(parents: readonly (number | undefined)[]): number[] {
  const order = new Set<number>();
  const visit = (joint: number | undefined): void => {
    if (joint === undefined || order.has(joint)) return;
    visit(parents[joint]);
    order.add(joint);
  };
  parents.forEach((_, joint) => visit(joint));
  return [...order];
}
