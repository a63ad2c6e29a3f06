// From the API's vectors to three.js's. What a message leaves out changes nothing.

import { Matrix4, Quaternion, Vector3 } from 'three';

import type { Quat, Transform, Vec3 } from '../generated/posed/v1/types_pb.js';

export const UP: Readonly<Vector3> = new Vector3(0, 1, 0);

export function toVector(vector: Vec3 | undefined): Vector3 {
  return vector ? new Vector3(vector.x, vector.y, vector.z) : new Vector3();
}

export function toQuaternion(quat: Quat | undefined): Quaternion {
  return quat ? new Quaternion(quat.x, quat.y, quat.z, quat.w) : new Quaternion();
}

export function toMatrix(transform: Transform | undefined): Matrix4 {
  return new Matrix4().compose(
    toVector(transform?.translation),
    toQuaternion(transform?.rotation),
    transform?.scale ? toVector(transform.scale) : new Vector3(1, 1, 1),
  );
}

/** Reads the API's matrix of 12 numbers: the X, Y and Z axes, and then the origin. */
export function fromAxes(numbers: ArrayLike<number>, start = 0): Matrix4 {
  const matrix = new Matrix4();
  for (let i = 0; i < 12; ++i) matrix.elements[i + Math.floor(i / 3)] = numbers[start + i];
  return matrix;
}

export function plain({ x, y, z }: Vector3): { x: number; y: number; z: number } {
  return { x, y, z };
}
