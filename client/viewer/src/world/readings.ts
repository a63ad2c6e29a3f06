import { equals } from '@bufbuild/protobuf';

import { type ActorState, ActorStateSchema } from '../../generated/posed/v1/actor_pb.js';
import { WorldService } from '../../generated/posed/v1/world_service_pb.js';
import { Code, hasCode } from '../rpc/bridge.js';
import type { Client } from '../rpc/client.js';

const READINGS_PER_ACTOR = 150;

export interface Reading {
  readonly tick: number;
  readonly state: ActorState;
}

/**
 * What the stream does not carry: states, clips, IK goals and trajectories. They are read with
 * GetActor for a few actors, and kept for a while so that scrubbing can show them again.
 */
export class Readings {
  private readonly byActor = new Map<bigint, Reading[]>();

  constructor(
    private readonly client: Client,
    private readonly world: string,
  ) {}

  async read(actor: bigint): Promise<void> {
    try {
      const { tick, state } = await this.client.call(WorldService.method.getActor, {
        world: this.world,
        actor,
      });
      const last = this.newest(actor);
      // A world that stands still keeps its reading, and so its picture.
      if (!state || (last?.tick === Number(tick) && equals(ActorStateSchema, last.state, state)))
        return;
      const kept = (this.byActor.get(actor) ?? []).filter((reading) => reading.tick < tick);
      this.byActor.set(actor, [...kept, { tick: Number(tick), state }].slice(-READINGS_PER_ACTOR));
    } catch (error) {
      if (!hasCode(error, Code.notFound)) throw error;
      this.byActor.delete(actor);
    }
  }

  newest(actor: bigint): Reading | undefined {
    return this.byActor.get(actor)?.at(-1);
  }

  nearest(actor: bigint, tick: number): Reading | undefined {
    return this.byActor
      .get(actor)
      ?.reduce((best, next) =>
        Math.abs(next.tick - tick) < Math.abs(best.tick - tick) ? next : best,
      );
  }

  actors(): Iterable<bigint> {
    return this.byActor.keys();
  }

  forgetBefore(tick: number): void {
    for (const actor of this.byActor.keys()) {
      if ((this.newest(actor)?.tick ?? 0) < tick) this.byActor.delete(actor);
    }
  }

  clear(): void {
    this.byActor.clear();
  }
}
