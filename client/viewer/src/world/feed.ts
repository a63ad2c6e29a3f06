import { create, equals, type MessageInitShape } from '@bufbuild/protobuf';
import { type Actor, DecodeError, Decoder } from '@posed/decoder';
import { Quaternion, Vector3 } from 'three';

import { StreamService } from '../../generated/posed/v1/stream_service_pb.js';
import {
  Encoding,
  InterestSchema,
  type StreamFrame,
  type Subscribed,
  type SubscribeRequestSchema,
  type SubscribeResponse,
} from '../../generated/posed/v1/subscription_pb.js';
import { Code, hasCode } from '../rpc/bridge.js';
import type { Client, Stream } from '../rpc/client.js';
import type { Figure, Moment } from './moment.js';

export type Interest = MessageInitShape<typeof InterestSchema>;

/** Enough to ride out a slow picture, and few enough that a stalled page soon skips ahead. */
const WINDOW = 8;
const FIRST_RETRY_MS = 20;
const LONGEST_RETRY_MS = 1000;

export interface FeedListener {
  /** What came before is of another world, or of another place in a replay. */
  restarted(): void;
  events(frame: StreamFrame): void;
  moment(moment: Moment): void;
}

/** Since the feed began. */
export interface Traffic {
  bytes: number;
  poses: number;
}

/** A subscription to one world, which opens itself again and resumes whenever it ends. */
export class Feed {
  readonly traffic: Traffic = { bytes: 0, poses: 0 };
  /** Of the last ping. */
  roundTripMs: number | undefined;
  /** Why it is not running, unless the cause is one that passes by itself. */
  failure: string | undefined;

  private stream: Stream<typeof SubscribeRequestSchema> | undefined;
  private decoder = new Decoder();
  private figures = new Map<bigint, Figure>();
  private worldId: bigint | undefined;
  private endSequence: bigint | undefined;
  private unacknowledged = 0;
  private pingSentAt: number | undefined;
  private retryMs = FIRST_RETRY_MS;
  private retry: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly client: Client,
    private readonly world: string,
    private interest: Interest,
    private readonly listener: FeedListener,
  ) {
    this.open();
  }

  /** It holds from the next tick on. For a world that may have none, `atOnce` subscribes again. */
  setInterest(interest: Interest, atOnce: boolean): void {
    const schema = InterestSchema;
    if (equals(schema, create(schema, interest), create(schema, this.interest))) return;
    this.interest = interest;
    if (atOnce && this.stream) {
      this.stream.cancel();
      this.open();
    } else {
      this.stream?.send({ kind: { case: 'interest', value: interest } });
    }
  }

  ping(): void {
    if (!this.stream || this.pingSentAt !== undefined) return;
    this.pingSentAt = performance.now();
    this.stream.send({ kind: { case: 'ping', value: 1n } });
  }

  close(): void {
    clearTimeout(this.retry);
    this.stream?.cancel();
  }

  private open(): void {
    const { world, interest, worldId, endSequence: sequence } = this;
    const resumption = sequence !== undefined && {
      resume: { worldId, sequence },
      wereInView: [...this.figures.keys()],
    };
    this.decoder = new Decoder();
    this.unacknowledged = 0;
    this.pingSentAt = undefined;
    this.stream = this.client.open(StreamService.method.subscribe, {
      message: (response, bytes) => {
        this.traffic.bytes += bytes;
        this.receive(response);
      },
      end: (error) => this.reopenAfter(error),
    });
    const value = { world, interest, encoding: Encoding.COMPACT, window: WINDOW, ...resumption };
    this.stream.send({ kind: { case: 'open', value } });
  }

  private reopenAfter(error: Error | undefined): void {
    // A tab that the browser has frozen stops acknowledging, and the daemon ends its stream.
    const passing = hasCode(error, Code.unavailable) || hasCode(error, Code.aborted);
    // One that goes on is not passing: the world may be on another daemon.
    this.failure = passing && this.retryMs < LONGEST_RETRY_MS ? undefined : error?.message;
    // The world is back with less of its past than was seen, so the cursor would never be taken.
    if (hasCode(error, Code.outOfRange)) this.endSequence = undefined;
    this.stream = undefined;
    this.roundTripMs = undefined;
    this.retry = setTimeout(() => this.open(), this.retryMs);
    this.retryMs = Math.min(2 * this.retryMs, LONGEST_RETRY_MS);
  }

  private receive({ kind }: SubscribeResponse): void {
    if (kind.case === 'subscribed') {
      this.begin(kind.value);
    } else if (kind.case === 'frame') {
      try {
        this.take(kind.value);
      } catch (error) {
        if (!(error instanceof DecodeError)) throw error;
        this.stream?.cancel();
        this.reopenAfter(error);
      }
    } else if (kind.case === 'pong' && this.pingSentAt !== undefined) {
      this.roundTripMs = performance.now() - this.pingSentAt;
      this.pingSentAt = undefined;
    }
  }

  private begin({ worldId, resumed }: Subscribed): void {
    this.worldId = worldId;
    if (resumed) return;
    this.endSequence = undefined;
    this.listener.restarted();
  }

  private take(part: StreamFrame): void {
    const frame = this.decoder.push(part);
    this.listener.events(part);
    if (frame) {
      const changed = new Set([...frame.entered, ...frame.updated]);
      const last = this.figures;
      this.figures = new Map();
      for (const [id, actor] of this.decoder.actors) {
        this.figures.set(id, (changed.has(actor) ? undefined : last.get(id)) ?? toFigure(actor));
      }
      this.traffic.poses += changed.size;
    }
    if (part.more) return;
    this.endSequence = part.endSequence;
    this.failure = undefined;
    this.retryMs = FIRST_RETRY_MS;
    if (++this.unacknowledged >= WINDOW / 2) {
      this.unacknowledged = 0;
      this.stream?.send({ kind: { case: 'acknowledge', value: part.tick } });
    }
    this.listener.moment({ tick: Number(part.tick), figures: this.figures });
  }
}

/** A copy, since the decoder changes its actors in place. */
function toFigure(actor: Actor): Figure {
  return {
    id: actor.id,
    generation: actor.generation,
    asset: { name: actor.schema.asset, version: actor.schema.version },
    teleports: actor.teleports,
    position: new Vector3().fromArray(actor.position),
    rotation: new Quaternion().fromArray(actor.rotation),
    scale: actor.scale,
    local: actor.local.slice(),
  };
}
