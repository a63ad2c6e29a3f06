import type { Actor, Schema } from './types.js';

type Floats = Float32Array | Float64Array;

/**
 * Composes a transform for each joint, such as `actor.local` or a blend of two copies of it, into a
 * matrix for each joint that is relative to the actor. Rotations need not have unit length, so a
 * linear blend will do. Pass `out`, of 12 numbers a joint, to save allocating.
 */
export function modelMatrices(schema: Schema, local: ArrayLike<number>): Float64Array;
export function modelMatrices<T extends Floats>(
  schema: Schema, local: ArrayLike<number>, out: T): T;
export function modelMatrices(
  { joints, order }: Schema, local: ArrayLike<number>,
  out: Floats = new Float64Array(joints.length * 12),
): Floats {
  if (local.length < joints.length * 10 || out.length < joints.length * 12) {
    throw new RangeError(`${joints.length} joints need 10 numbers each in local, and 12 in out`);
  }
  for (const joint of order) {
    const from = joint * 10, to = joint * 12;
    const x = local[from + 3], y = local[from + 4], z = local[from + 5], w = local[from + 6];
    const s = 2 / (x * x + y * y + z * z + w * w);
    const sx = local[from + 7], sy = local[from + 8], sz = local[from + 9];
    out[to] = sx * (1 - s * (y * y + z * z));
    out[to + 1] = sx * s * (x * y + z * w);
    out[to + 2] = sx * s * (x * z - y * w);
    out[to + 3] = sy * s * (x * y - z * w);
    out[to + 4] = sy * (1 - s * (x * x + z * z));
    out[to + 5] = sy * s * (y * z + x * w);
    out[to + 6] = sz * s * (x * z + y * w);
    out[to + 7] = sz * s * (y * z - x * w);
    out[to + 8] = sz * (1 - s * (x * x + y * y));
    for (let axis = 0; axis < 3; ++axis) out[to + 9 + axis] = local[from + axis];

    const parent = joints[joint].parent * 12;
    if (parent < 0) continue;
    for (let column = to; column < to + 12; column += 3) {
      const cx = out[column], cy = out[column + 1], cz = out[column + 2];
      for (let axis = 0; axis < 3; ++axis) {
        const row = parent + axis;
        out[column + axis] = out[row] * cx + out[row + 3] * cy + out[row + 6] * cz;
      }
    }
    for (let axis = 9; axis < 12; ++axis) out[to + axis] += out[parent + axis];
  }
  return out;
}

/** Where a joint is in the world, given the actor's model matrices. */
export function worldPosition(
  { position, rotation, scale }: Pick<Actor, 'position' | 'rotation' | 'scale'>,
  model: ArrayLike<number>, joint: number,
): [number, number, number] {
  const at = joint * 12 + 9;
  const px = model[at] * scale, py = model[at + 1] * scale, pz = model[at + 2] * scale;
  const [x, y, z, w] = rotation;
  const tx = 2 * (y * pz - z * py), ty = 2 * (z * px - x * pz), tz = 2 * (x * py - y * px);
  return [
    position[0] + px + w * tx + y * tz - z * ty,
    position[1] + py + w * ty + z * tx - x * tz,
    position[2] + pz + w * tz + x * ty - y * tx,
  ];
}
