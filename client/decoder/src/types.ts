// Space is right-handed with +Y up, in metres. A transform is 10 numbers: translation, rotation as
// x y z w, and scale. A matrix is 12: its X, Y and Z axes, then its origin.

export type FieldType =
  | 'bool' | 'i32' | 'u32' | 'u64' | 'enum' | 'float' | 'vec2' | 'vec3' | 'vec4' | 'quat' | 'color'
  | 'string';

/** A u64 or an enum is a bigint, a vector or a quaternion an array, and a color a number. */
export type FieldValue = boolean | number | bigint | string | readonly number[];

export interface Joint {
  /** It may be empty or repeated. */
  readonly name: string;
  /** An index into the joints, which may be a later one, or -1 for a root. */
  readonly parent: number;
  /** False if the subscriber's choice of joints leaves it out. It then stays at rest. */
  readonly sent: boolean;
}

export interface Curve {
  readonly name: string;
  /** The curves of a joint are neighbours, and are its morph weights in order. */
  readonly joint: number;
  readonly rest: number;
}

export interface Field {
  /** -1 for the actor itself. */
  readonly joint: number;
  readonly component: string;
  readonly componentId: number;
  readonly name: string;
  readonly type: FieldType;
  /** It is not to be interpolated. */
  readonly stepped: boolean;
  readonly initial: FieldValue;
}

/** A skeleton as a stream describes it. Actors share one, so it can be the key of a WeakMap. */
export interface Schema {
  readonly asset: string;
  /** Sixteen hexadecimal digits, as the API shows it. */
  readonly version: string;
  /** The bound on a pose's error in world space, in metres. */
  readonly error: number;
  readonly joints: readonly Joint[];
  /** The index of every joint, each after its parent's. */
  readonly order: Uint16Array;
  /** A transform for each joint. */
  readonly rest: Float32Array;
  /** A matrix for each joint. */
  readonly inverseBind: Float32Array;
  readonly curves: readonly Curve[];
  readonly fields: readonly Field[];
}

/**
 * The newest state of an actor. Updates change the object and its arrays in place, so copy what you
 * want to keep, and write to none of it. Each enter makes a new object.
 */
export interface Actor {
  readonly id: bigint;
  /** Tells apart actors that had the same id. */
  readonly generation: bigint;
  readonly schema: Schema;
  readonly tags: readonly string[];
  /** Of the last frame that had a record of it, which under a budget may not be the last frame. */
  readonly tick: bigint;
  /** Seconds of world time at that tick. */
  readonly time: number;
  /** Do not interpolate between states that differ in it. */
  readonly teleports: number;
  /** A point in model space is at `position + rotation * (scale * point)` in the world. */
  readonly position: Float64Array;
  /** A unit quaternion. */
  readonly rotation: Float64Array;
  readonly scale: number;
  /** A transform for each of the schema's joints, relative to its parent. */
  readonly local: Float32Array;
  readonly curves: Float32Array;
  readonly fields: readonly FieldValue[];
}

export interface Departure {
  /** In its last state. */
  readonly actor: Actor;
  readonly reason: 'despawned' | 'out of interest';
}

/** What one tick changed. Each list is in order of id. */
export interface Frame {
  readonly tick: bigint;
  /** World time, in flicks of 1/705,600,000 s. */
  readonly flicks: bigint;
  /** The same in seconds. */
  readonly time: number;
  /** Includes those that were in view already, and entered again with a new schema or tags. */
  readonly entered: readonly Actor[];
  /** The others that have a new state. */
  readonly updated: readonly Actor[];
  /** Take these first: an actor whose id went to a new generation is here, and in `entered`. */
  readonly left: readonly Departure[];
}
