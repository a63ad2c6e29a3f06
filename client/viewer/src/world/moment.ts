import { Quaternion, Vector3 } from 'three';

/** Numbers in a joint's local transform: translation, rotation as x y z w, and scale. */
export const TRANSFORM_SIZE = 10;
const ROTATION_START = 3;
const SCALE_START = 7;

/** One version of an asset. */
export interface AssetId {
  readonly name: string;
  /** 16 hexadecimal digits. */
  readonly version: string;
}

/** An actor at one moment. It never changes, so moments may share it. */
export interface Figure {
  readonly id: bigint;
  readonly generation: bigint;
  readonly asset: AssetId;
  readonly teleports: number;
  readonly position: Vector3;
  readonly rotation: Quaternion;
  readonly scale: number;
  /** A transform for each joint, relative to its parent. */
  readonly local: Float32Array;
}

/** Everyone in view at a tick, which may have a fraction. */
export interface Moment {
  readonly tick: number;
  readonly figures: ReadonlyMap<bigint, Figure>;
  /** It was made from two frames of the stream, and is not the daemon's own. */
  readonly blended?: boolean;
}

/**
 * The moment at a tick between two others, made as the daemon makes it for a query, so that a ray
 * meets what is drawn. An actor that jumps, changes or goes between the two stays as it was.
 */
export function between(earlier: Moment, later: Moment, tick: number): Moment {
  const share = (tick - earlier.tick) / (later.tick - earlier.tick);
  const figures = new Map<bigint, Figure>();
  for (const [id, from] of earlier.figures) {
    const to = later.figures.get(id);
    figures.set(id, to && continues(from, to) ? blend(from, to, share) : from);
  }
  return { tick, figures, blended: true };
}

function continues(from: Figure, to: Figure): boolean {
  return (
    from.generation === to.generation &&
    from.teleports === to.teleports &&
    from.local.length === to.local.length
  );
}

function blend(from: Figure, to: Figure, share: number): Figure {
  const local = lerp(from.local, to.local, share);
  for (let joint = 0; joint < local.length; joint += TRANSFORM_SIZE) {
    nlerp(from.local, to.local, share, joint + ROTATION_START, joint + SCALE_START, local);
  }
  const rotation = [0, 0, 0, 1];
  nlerp(from.rotation.toArray(), to.rotation.toArray(), share, 0, rotation.length, rotation);
  return {
    ...from,
    position: new Vector3().lerpVectors(from.position, to.position, share),
    rotation: new Quaternion().fromArray(rotation),
    scale: from.scale + share * (to.scale - from.scale),
    local,
  };
}

function lerp(from: Float32Array, to: Float32Array, share: number): Float32Array {
  const out = new Float32Array(from.length);
  for (let i = 0; i < out.length; ++i) out[i] = from[i] + share * (to[i] - from[i]);
  return out;
}

/** Normalized lerp, by the shorter arc, of the quaternions that lie from `start` to `end`. */
function nlerp(
  from: ArrayLike<number>,
  to: ArrayLike<number>,
  share: number,
  start: number,
  end: number,
  out: Float32Array | number[],
): void {
  let dot = 0;
  for (let i = start; i < end; ++i) dot += from[i] * to[i];
  const weight = dot < 0 ? -share : share;
  let square = 0;
  for (let i = start; i < end; ++i) {
    out[i] = (1 - share) * from[i] + weight * to[i];
    square += out[i] * out[i];
  }
  const length = Math.sqrt(square);
  for (let i = start; i < end; ++i) out[i] /= length;
}
