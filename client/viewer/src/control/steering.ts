import { Quaternion, Vector3 } from 'three';

import { type ActorState, RootMotionMode } from '../../generated/posed/v1/actor_pb.js';
import type { BlendSpaceInfo, Graph } from '../../generated/posed/v1/graph_pb.js';
import { plain, UP } from '../geometry.js';
import type { Action } from '../rpc/worlds.js';
import type { Figure } from '../world/moment.js';

/** Metres a second, for a matching actor at a scale of 1. */
const WALK = 1.4;
const RUN = 3.6;
/** Radians a second. */
const TURN_RATE = 2.5;
/** A sample counts as lying in a direction if it is within about 65 degrees of it. */
const LEAST_ALIGNMENT = 0.42;

/** What the keys ask for. Each number is -1, 0 or 1. */
export interface Stick {
  readonly ahead: number;
  readonly left: number;
  readonly turn: number;
  readonly run: boolean;
}

export interface Subject {
  readonly figure: Figure;
  readonly state: ActorState;
  readonly graph: Graph | undefined;
}

/** How the keys would steer an actor, in words, or nothing if they cannot. */
export function steeringHint({ state, graph }: Omit<Subject, 'figure'>): string | undefined {
  if (state.matching?.active) return 'W A S D set its intent. Shift runs.';
  const space = gaitSpace(graph);
  if (!space) return undefined;
  return space.parameters.length === 2
    ? 'W A S D move it, and Q E turn it. Shift runs.'
    : 'W S move it, and A D turn it. Shift runs.';
}

/** Turns a stick into commands for one actor, from the first key down to the last key up. */
export class Steering {
  /** The picture lags the world, so turns add up here. */
  private readonly heading: Quaternion;
  private readonly opening: Action[];

  constructor({ figure, state }: Subject) {
    this.heading = figure.rotation.clone();
    const mode = RootMotionMode.APPLIED;
    this.opening =
      state.rootMotion?.mode === mode ? [] : [{ case: 'setRootMotion', value: { mode } }];
  }

  /** `view` is the way that the camera looks, and `seconds` the time since the last call. */
  actions(
    { figure, state, graph }: Subject,
    stick: Stick,
    view: Vector3,
    seconds: number,
  ): Action[] {
    if (state.matching?.active)
      return [...this.opening.splice(0), intent(stick, view, figure.scale)];
    const space = gaitSpace(graph);
    if (!space) return [];
    const strafes = space.parameters.length === 2;
    const at = gait(space, strafes ? [stick.left, stick.ahead] : [stick.ahead], stick.run);
    const actions = space.parameters.map((name, axis): Action => ({
      case: 'setParameter',
      value: { name, value: { case: 'number', value: at[axis] } },
    }));
    const turn = stick.turn || (strafes ? 0 : stick.left);
    if (turn !== 0) {
      const { x, y, z, w } = this.heading.premultiply(
        new Quaternion().setFromAxisAngle(UP, turn * TURN_RATE * seconds),
      );
      actions.push({ case: 'place', value: { placement: { rotation: { x, y, z, w } } } });
    }
    return [...this.opening.splice(0), ...actions];
  }
}

function intent({ ahead, left, run }: Stick, view: Vector3, scale: number): Action {
  const velocity = new Vector3()
    .crossVectors(UP, view)
    .multiplyScalar(left)
    .addScaledVector(view, ahead)
    .setLength(scale * (run ? RUN : WALK));
  return { case: 'setIntent', value: { velocity: plain(velocity) } };
}

/** The blend space that the base starts in, which is taken to read a speed or a velocity. */
function gaitSpace(graph: Graph | undefined): BlendSpaceInfo | undefined {
  let source = graph?.base?.kind;
  if (source?.case === 'machine') {
    const { value: name } = source;
    const machine = graph?.machines.find((candidate) => candidate.name === name);
    source = machine?.states.at(machine.defaultState)?.plays?.kind;
  }
  return graph?.blendSpaces.find(
    ({ name }) => source?.case === 'blendSpace' && name === source.value,
  );
}

/** A place in the space: as far that way as its slowest sample there, or its fastest. */
function gait({ samples }: BlendSpaceInfo, way: number[], run: boolean): number[] {
  const unit = way.map((part) => part / (Math.hypot(...way) || 1));
  const speeds = samples
    .map(({ at }) => ({
      speed: Math.hypot(...at),
      along: at.reduce((sum, part, axis) => sum + part * unit[axis], 0),
    }))
    .filter(({ speed, along }) => along > LEAST_ALIGNMENT * speed)
    .map(({ speed }) => speed);
  const speed = speeds.length === 0 ? 0 : (run ? Math.max : Math.min)(...speeds);
  return unit.map((part) => part * speed);
}
