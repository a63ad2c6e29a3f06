// The overlays that ride on joints, as lines and points.

import { type InstancedBufferGeometry, Matrix4, Quaternion, Vector3 } from 'three';

import type { SocketInfo } from '../../generated/posed/v1/graph_pb.js';
import type { Box, Hitbox } from '../../generated/posed/v1/shape_pb.js';
import { toMatrix, toQuaternion, toVector, UP } from '../geometry.js';
import { fixedPaint, GeometryBuilder } from './geometry_builder.js';
import type { Rig } from './rig.js';

const BONE = fixedPaint(0x7df0ff);
const JOINT = fixedPaint(0xffffff);
const HITBOX = fixedPaint(0x8dff7a);
const AXIS_PAINTS = [0xff5c5c, 0x6bff7d, 0x62a6ff].map(fixedPaint);
const AXES = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)];
/** Of the rig's size. */
const AXIS_LENGTH = 0.12;
const CIRCLE_STEPS = 16;

export function boneLines(rig: Rig): InstancedBufferGeometry {
  const builder = new GeometryBuilder();
  for (const bone of rig.bones()) {
    builder.join(...bone.map((joint) => builder.vertex(joint, new Vector3(), BONE)));
  }
  return builder.build();
}

export function jointPoints(rig: Rig): InstancedBufferGeometry {
  const builder = new GeometryBuilder();
  rig.parents.forEach((_, joint) => builder.join(builder.vertex(joint, new Vector3(), JOINT)));
  return builder.build();
}

export function socketAxes(rig: Rig, sockets: readonly SocketInfo[]): InstancedBufferGeometry {
  const builder = new GeometryBuilder();
  for (const { joint, offset } of sockets) {
    const frame = toMatrix(offset);
    const scale = rig.rest[joint].getMaxScaleOnAxis() * frame.getMaxScaleOnAxis() || 1;
    AXES.forEach((axis, i) => {
      const tip = axis.clone().multiplyScalar((AXIS_LENGTH * rig.size) / scale);
      builder.line(
        joint,
        new Vector3().applyMatrix4(frame),
        tip.applyMatrix4(frame),
        AXIS_PAINTS[i],
      );
    });
  }
  return builder.build();
}

export function hitboxLines(hitboxes: readonly Hitbox[]): InstancedBufferGeometry {
  const builder = new GeometryBuilder();
  for (const hitbox of hitboxes) {
    for (const path of outline(hitbox)) {
      for (let i = 1; i < path.length; ++i)
        builder.line(hitbox.joint, path[i - 1], path[i], HITBOX);
    }
  }
  return builder.build();
}

function outline({ shape }: Hitbox): Vector3[][] {
  switch (shape?.kind.case) {
    case 'sphere': {
      const { center, radius } = shape.kind.value;
      return capsuleOutline(toVector(center), toVector(center), radius);
    }
    case 'capsule': {
      const { start, end, radius } = shape.kind.value;
      return capsuleOutline(toVector(start), toVector(end), radius);
    }
    case 'box':
      return boxOutline(shape.kind.value);
    case undefined:
      return [];
  }
}

/** A ring at each end, and two loops along its length. */
function capsuleOutline(start: Vector3, end: Vector3, radius: number): Vector3[][] {
  const length = start.distanceTo(end);
  const turn = new Quaternion();
  if (length > 0) turn.setFromUnitVectors(UP, end.clone().sub(start).normalize());
  const arc = (from: number, steps: number): [number, number][] =>
    Array.from({ length: steps + 1 }, (_, step) => {
      const angle = from + (2 * Math.PI * step) / CIRCLE_STEPS;
      return [radius * Math.cos(angle), radius * Math.sin(angle)];
    });
  const top = arc(0, CIRCLE_STEPS / 2).map(([across, up]) => [across, up + length]);
  const loop = [...top, ...arc(Math.PI, CIRCLE_STEPS / 2), top[0]];
  const paths = [
    ...[0, length].map((y) => arc(0, CIRCLE_STEPS).map(([x, z]) => new Vector3(x, y, z))),
    loop.map(([x, y]) => new Vector3(x, y, 0)),
    loop.map(([z, y]) => new Vector3(0, y, z)),
  ];
  return paths.map((path) => path.map((point) => point.applyQuaternion(turn).add(start)));
}

function boxOutline({ center, rotation, size }: Box): Vector3[][] {
  const frame = new Matrix4().compose(toVector(center), toQuaternion(rotation), toVector(size));
  // Each bit of a corner's number is an axis, and an edge joins corners that differ in one.
  const corner = (bits: number): Vector3 =>
    new Vector3(bits & 1, (bits >> 1) & 1, bits >> 2).subScalar(0.5).applyMatrix4(frame);
  return [0, 1, 2, 3, 4, 5, 6, 7].flatMap((bits) =>
    [1, 2, 4].filter((axis) => !(bits & axis)).map((axis) => [corner(bits), corner(bits | axis)]),
  );
}
