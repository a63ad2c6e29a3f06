import type { Event } from '../../generated/posed/v1/event_pb.js';
import type { StreamFrame } from '../../generated/posed/v1/subscription_pb.js';

const EVENTS_PER_ACTOR = 256;

export interface LoggedEvent {
  readonly tick: number;
  /** With the index of a window, it pairs the window's close with its open. */
  readonly handle: number;
  /** What it shares with others of its kind: all but its tick, actor, handle and weight. */
  readonly what: Event;
}

/** The last events of each actor in view, oldest first. */
export class EventLog {
  private readonly byActor = new Map<bigint, LoggedEvent[]>();

  add({ tick, events }: StreamFrame): void {
    events?.kind.forEach((kind, row) => {
      const log = this.byActor.get(events.actor[row]) ?? [];
      this.byActor.set(events.actor[row], log);
      log.push({
        tick: Number(tick - events.age[row]),
        handle: events.handle[row],
        what: events.kinds[kind],
      });
      if (log.length > EVENTS_PER_ACTOR) log.shift();
    });
  }

  of(actor: bigint): readonly LoggedEvent[] {
    return this.byActor.get(actor) ?? [];
  }

  keepOnly(actors: ReadonlyMap<bigint, unknown>): void {
    for (const actor of this.byActor.keys()) {
      if (!actors.has(actor)) this.byActor.delete(actor);
    }
  }

  copy(): EventLog {
    const copy = new EventLog();
    for (const [actor, log] of this.byActor) copy.byActor.set(actor, [...log]);
    return copy;
  }
}
