import { MathUtils, type Ray, type Vector3 } from 'three';

import type { QueryResult } from '../../generated/posed/v1/query_pb.js';
import { RecordingService } from '../../generated/posed/v1/recording_service_pb.js';
import { type World, WorldService } from '../../generated/posed/v1/world_service_pb.js';
import { plain } from '../geometry.js';
import { latestOnly } from '../latest.js';
import type { Client } from '../rpc/client.js';
import { EventLog } from './event_log.js';
import { Feed, type Interest } from './feed.js';
import { rewind } from './history.js';
import type { Moment } from './moment.js';
import { Playhead } from './playhead.js';
import { type Reading, Readings } from './readings.js';
import { Tape } from './tape.js';

/** Frames a second, of a world that runs by the clock. */
const STREAM_RATE = 30;
const KEPT_SECONDS = 10;
const LONGEST_BLEND_SECONDS = 0.25;
/** Of a larger world, about so many actors around the camera's target are in view. */
const MOST_ACTORS = 1000;
/** Metres. The radius follows the crowd's density, unless it is within the slack of being right. */
const FIRST_RADIUS = 20;
const LARGEST_RADIUS = 2000;
const RADIUS_SLACK = 0.1;

/** The past as it was when the picture was paused. The world and its stream go on. */
interface Hold {
  readonly tape: Tape;
  readonly events: EventLog;
  /** The tick that was asked for. `moment` is the nearest to it that could be had. */
  wanted: number;
  moment: Moment;
}

/** The ticks that can be scrubbed through, and the one that is chosen. */
export interface Reach {
  readonly first: number;
  readonly last: number;
  readonly tick: number;
}

/** One world as the page sees it: its stream, its recent past, and which moment is shown. */
export class Session {
  readonly feed: Feed;
  readonly readings: Readings;
  /** What the last `advance` chose. */
  shown: Moment | undefined;

  private tape: Tape;
  private log = new EventLog();
  private playhead = new Playhead();
  private hold: Hold | undefined;
  private radius = FIRST_RADIUS;
  private readonly fetchExact: (hold: Hold) => void;
  private readonly seekReplay: (tick: number) => void;

  constructor(
    private readonly client: Client,
    /** Its owner keeps it fresh. */
    public world: World,
    private readonly onError: (error: unknown) => void,
  ) {
    this.tape = new Tape(KEPT_SECONDS * world.tickRate);
    this.readings = new Readings(client, world.name);
    this.fetchExact = latestOnly((hold) => this.rewindTo(hold), onError);
    this.seekReplay = latestOnly(
      (tick) => this.control({ seek: BigInt(tick), paused: true }),
      onError,
    );
    this.feed = new Feed(client, world.name, this.interest(), {
      restarted: () => this.forget(),
      events: (frame) => this.log.add(frame),
      moment: (moment) => {
        this.tape.add(moment);
        this.log.keepOnly(moment.figures);
        this.playhead.arrived(moment.tick, performance.now() / 1000);
      },
    });
  }

  get paused(): boolean {
    return this.world.replay?.paused ?? this.holding;
  }

  /** The picture stands still in the past, and the world goes on without it. */
  get holding(): boolean {
    return this.hold !== undefined;
  }

  get events(): EventLog {
    return this.hold?.events ?? this.log;
  }

  /** Chooses the moment to show. It is the same object as before if nothing has changed. */
  advance(nowSeconds: number): Moment | undefined {
    // Between a restart and its first frame, the last picture stays.
    this.shown = this.hold?.moment ?? this.present(nowSeconds) ?? this.shown;
    return this.shown;
  }

  /** What is known of an actor's state at about the moment shown. */
  readingOf(actor: bigint): Reading | undefined {
    const { hold, readings } = this;
    return hold ? readings.nearest(actor, hold.moment.tick) : readings.newest(actor);
  }

  reach(): Reach {
    const { replay, oldestTick } = this.world;
    const tick = this.hold?.wanted ?? Math.floor(this.shown?.tick ?? 0);
    if (replay) return { first: Number(replay.firstTick), last: Number(replay.lastTick), tick };
    const { oldest, newest } = this.hold?.tape ?? this.tape;
    const first = Math.min(oldest?.tick ?? tick, Number(oldestTick));
    return { first, last: this.hold ? (newest?.tick ?? tick) : tick, tick };
  }

  setPaused(paused: boolean): void {
    const { replay, tick } = this.world;
    if (replay) {
      const again = !paused && tick >= replay.lastTick;
      this.control({ paused, seek: again ? replay.firstTick : undefined }).catch(this.onError);
    } else if (!paused) {
      this.hold = undefined;
    } else if (this.shown && !this.hold) {
      const { shown: moment } = this;
      this.hold = {
        tape: this.tape.copy(),
        events: this.log.copy(),
        wanted: Math.floor(moment.tick),
        moment,
      };
    }
  }

  setSpeed(speed: number): void {
    this.control({ speed }).catch(this.onError);
  }

  /** Pauses on a whole tick. */
  seek(tick: number): void {
    if (this.world.replay) return this.seekReplay(tick);
    this.setPaused(true);
    const { hold } = this;
    if (!hold) return;
    hold.wanted = tick;
    hold.moment = hold.tape.at(tick, this.longestBlend) ?? hold.moment;
    const exact = hold.moment.tick === tick && !hold.moment.blended;
    if (!exact && tick >= this.world.oldestTick) this.fetchExact(hold);
  }

  /** Fires a ray into the moment that is shown. */
  async shoot({ origin, direction }: Ray): Promise<QueryResult> {
    const { answers } = await this.client.call(WorldService.method.rewind, {
      world: this.world.name,
      queries: [
        {
          tick: this.shown?.tick,
          streamRate: this.shown?.blended ? this.streamRate : 0,
          kind: { case: 'ray', value: { origin: plain(origin), direction: plain(direction) } },
        },
      ],
    });
    return answers[0];
  }

  /** To be called about once a second, with where the camera looks and whom it must not lose. */
  attend(center: Vector3, selected: bigint | undefined): void {
    const inView = this.tape.newest?.figures.size ?? 0;
    const growth = Math.sqrt(MOST_ACTORS / Math.max(inView, 1));
    if (this.crowded && Math.abs(growth - 1) > RADIUS_SLACK) {
      this.radius = MathUtils.clamp(this.radius * Math.min(2, growth), 1, LARGEST_RADIUS);
    }
    this.feed.setInterest(this.interest(center, selected), this.crowded && !this.clocked);
    this.feed.ping();
    if (!this.hold) this.readings.forgetBefore(this.tape.oldest?.tick ?? 0);
  }

  close(): void {
    this.feed.close();
  }

  get crowded(): boolean {
    return this.world.actorCount > MOST_ACTORS;
  }

  /** Its ticks come by themselves. */
  private get clocked(): boolean {
    return !(this.world.replay?.paused ?? this.world.stepped);
  }

  /** Zero is every tick: a step or a slowed replay should show each one. */
  private get streamRate(): number {
    return this.world.stepped || this.world.replay ? 0 : STREAM_RATE;
  }

  private get longestBlend(): number {
    return Math.max(1, LONGEST_BLEND_SECONDS * this.world.tickRate);
  }

  private interest(center?: Vector3, selected?: bigint): Interest {
    const rate = this.streamRate;
    if (!this.crowded) return { rate, all: true };
    const area = { center: center && plain(center), radius: this.radius };
    return { rate, area, actors: selected === undefined ? [] : [selected] };
  }

  private present(nowSeconds: number): Moment | undefined {
    const { replay, tickRate } = this.world;
    if (!this.tape.newest || !this.clocked) return this.tape.newest;
    const tick = this.playhead.read(nowSeconds, tickRate * (replay?.speed ?? 1));
    return this.tape.at(tick, this.longestBlend);
  }

  private forget(): void {
    this.tape = new Tape(KEPT_SECONDS * this.world.tickRate);
    this.log = new EventLog();
    this.playhead = new Playhead();
    this.hold = undefined;
    this.readings.clear();
  }

  private async rewindTo(hold: Hold): Promise<void> {
    const tick = hold.wanted;
    const known = [hold.tape.at(tick, 0), hold.tape.newest].flatMap((moment) => [
      ...(moment?.figures ?? []),
    ]);
    const moment = await rewind(this.client, this.world.name, tick, new Map(known).values());
    if (moment && hold.wanted === tick) hold.moment = moment;
  }

  private async control(change: {
    paused?: boolean;
    speed?: number;
    seek?: bigint;
  }): Promise<void> {
    const { world } = await this.client.call(RecordingService.method.controlReplay, {
      world: this.world.name,
      ...change,
    });
    this.world = world ?? this.world;
  }
}
