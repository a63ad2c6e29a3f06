// A solid body for an asset that has no mesh, and sheets of cloth for its garments.

import {
  type BufferGeometry,
  CapsuleGeometry,
  Color,
  type InstancedBufferGeometry,
  Matrix4,
  Quaternion,
  SphereGeometry,
  Vector3,
} from 'three';

import type { GarmentInfo } from '../../generated/posed/v1/graph_pb.js';
import type { Hitbox, Shape } from '../../generated/posed/v1/shape_pb.js';
import { toQuaternion, toVector, UP } from '../geometry.js';
import { fixedPaint, GeometryBuilder, type Paint, TINTED } from './geometry_builder.js';
import { originOf, type Rig } from './rig.js';

const SIDES = 12;
/** Fitted capsules meet with equal radii, and make ragged seams unless they narrow. */
const FITTED_TAPER = 0.7;
/** 1 would give an ellipsoid, and 0 sharp corners. */
const BOX_ROUNDNESS = 0.45;
/** Of the rig's size. */
const BONE_RADIUS = 0.015;
/** The same. Only a garment's joints are kept out of the body, and a sheet cuts corners. */
const CLOTH_CLEARANCE = 0.025;

const EXTREMITY: Paint = { color: new Color(0.3, 0.32, 0.38), tint: 0.5 };
const EXTREMITY_TAGS = ['hand', 'foot', 'neck'];
const VISOR = fixedPaint(0x1b2230);
const CLOTH = fixedPaint(0xd8443c);

/** The asset's hitboxes as solids, or with none a capsule along each bone. */
export function solidBody(
  rig: Rig,
  hitboxes: readonly Hitbox[],
  fitted: boolean,
): InstancedBufferGeometry {
  const builder = new GeometryBuilder();
  for (const { joint, shape, tags } of hitboxes) {
    const solid = shape && solidOf(shape, fitted ? FITTED_TAPER : 1);
    if (!solid) continue;
    builder.solid(
      joint,
      solid,
      tags.some((tag) => EXTREMITY_TAGS.includes(tag)) ? EXTREMITY : TINTED,
    );
    // Nothing says which way a head faces, unless its author has set it up.
    if (!fitted && tags.includes('head') && shape.kind.case === 'sphere') {
      const { center, radius } = shape.kind.value;
      builder.solid(joint, visor(rig.rest[joint], toVector(center), radius), VISOR);
    }
  }
  if (builder.empty) addBones(builder, rig);
  return builder.build();
}

/** Joins a garment's chains side by side. A lone chain makes a ribbon. */
export function cloth(rig: Rig, garment: GarmentInfo): InstancedBufferGeometry {
  const builder = new GeometryBuilder();
  const length = garment.joints.length / garment.chainCount;
  const wearer = originOf(rig.rest[rig.parents[garment.joints[0]] ?? garment.joints[0]]);
  const ribbon = garment.chainCount === 1;
  const columns = ribbon ? 2 : garment.chainCount;
  const jointAt = (column: number, row: number): number =>
    garment.joints[(ribbon ? 0 : column) * length + row];
  const restAt = (column: number, row: number): Vector3 => {
    const aside = ribbon ? (column - 0.5) * 2 * BONE_RADIUS * rig.size : 0;
    return originOf(rig.rest[jointAt(column, row)]).add(new Vector3(aside, 0, 0));
  };
  for (let column = 0; column < columns; ++column) {
    for (let row = 0; row < length; ++row) {
      const across = restAt(Math.min(column + 1, columns - 1), row).sub(
        restAt(Math.max(column - 1, 0), row),
      );
      const down = restAt(column, Math.min(row + 1, length - 1)).sub(
        restAt(column, Math.max(row - 1, 0)),
      );
      const toJoint = rig.rest[jointAt(column, row)].clone().invert();
      const normal = across.cross(down).normalize();
      const outwards = Math.sign(restAt(column, row).sub(wearer).dot(normal));
      const here = builder.vertex(
        jointAt(column, row),
        restAt(column, row)
          .addScaledVector(normal, outwards * CLOTH_CLEARANCE * rig.size)
          .applyMatrix4(toJoint),
        CLOTH,
        normal.transformDirection(toJoint),
      );
      if (column === 0 || row === 0) continue;
      builder.join(here - length - 1, here - 1, here, here - length - 1, here, here - length);
    }
  }
  return builder.build();
}

function solidOf({ kind }: Shape, taper: number): BufferGeometry | undefined {
  switch (kind.case) {
    case 'sphere':
      return new SphereGeometry(kind.value.radius, SIDES + 4, SIDES - 2).translate(
        ...toVector(kind.value.center).toArray(),
      );
    case 'capsule':
      return capsule(
        toVector(kind.value.start),
        toVector(kind.value.end),
        kind.value.radius,
        taper,
      );
    case 'box':
      return roundedBox().applyMatrix4(
        new Matrix4().compose(
          toVector(kind.value.center),
          toQuaternion(kind.value.rotation),
          toVector(kind.value.size),
        ),
      );
    case undefined:
      return undefined;
  }
}

/** `taper` is the share of the radius that is left at the end. */
function capsule(start: Vector3, end: Vector3, radius: number, taper: number): BufferGeometry {
  const axis = end.clone().sub(start);
  const geometry = new CapsuleGeometry(radius, axis.length(), 3, SIDES);
  const { position } = geometry.attributes;
  const endCenter = new Vector3(0, axis.length() / 2, 0);
  for (let i = 0; i < position.count; ++i) {
    const vertex = new Vector3().fromBufferAttribute(position, i);
    if (vertex.y > 0) position.setXYZ(i, ...vertex.lerp(endCenter, 1 - taper).toArray());
  }
  return geometry
    .applyQuaternion(new Quaternion().setFromUnitVectors(UP, axis.normalize()))
    .translate(...start.clone().lerp(end, 0.5).toArray());
}

/** A superellipsoid that fills the unit cube. */
function roundedBox(): BufferGeometry {
  const geometry = new SphereGeometry(1, 12, 8);
  const { position, normal } = geometry.attributes;
  const power = (value: number, exponent: number): number =>
    Math.sign(value) * Math.abs(value) ** exponent;
  for (let i = 0; i < position.count; ++i) {
    position.array.set(
      [0, 1, 2].map((axis) => 0.5 * power(normal.getComponent(i, axis), BOX_ROUNDNESS)),
      3 * i,
    );
    normal.array.set(
      [0, 1, 2].map((axis) => power(normal.getComponent(i, axis), 2 - BOX_ROUNDNESS)),
      3 * i,
    );
  }
  return geometry;
}

/** A band across the front of a head. */
function visor(rest: Matrix4, center: Vector3, radius: number): BufferGeometry {
  return new SphereGeometry(1.04 * radius, 6, 2, 0.17 * Math.PI, 0.66 * Math.PI, 1.2, 0.5)
    .applyMatrix4(new Matrix4().extractRotation(rest).invert())
    .translate(...center.toArray());
}

function addBones(builder: GeometryBuilder, rig: Rig): void {
  const radiusAt = (joint: number): number =>
    (BONE_RADIUS * rig.size) / (rig.rest[joint].getMaxScaleOnAxis() || 1);
  rig.parents.forEach((parent, joint) => {
    builder.solid(joint, new SphereGeometry(1.5 * radiusAt(joint), SIDES, 6), EXTREMITY);
    if (parent === undefined) return;
    const end = originOf(rig.rest[joint]).applyMatrix4(rig.rest[parent].clone().invert());
    builder.solid(parent, capsule(new Vector3(), end, radiusAt(parent), FITTED_TAPER), TINTED);
  });
}
