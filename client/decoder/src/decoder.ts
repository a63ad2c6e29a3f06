import { ActorState } from './actor.js';
import { BitReader } from './bits.js';
import { DecodeError } from './error.js';
import { actorBytes, MemoryAccount, schemaBytes, tagBytes } from './memory.js';
import { type Layout, readLayout } from './schema.js';
import type { Actor, Departure, Frame, Schema } from './types.js';
import { MAX_STRING_BYTES } from './values.js';

const FORMAT_VERSION = 1;
const FLICKS_PER_SECOND = 705_600_000;
const MAX_TAGS = 64;
const MAX_SCHEMA_ID = 2 ** 32 - 1;
/** Several times what the largest schema and actor take together. */
const MAX_PART_BYTES = 64 << 20;

/** A record's first byte. From `ACTOR` up, its lowest two bits are one of the kinds below. */
const END = 0, MORE = 1, SCHEMA = 2, ACTOR = 4;
const UPDATE_WITH_AGE = 1, ENTER = 2, LEAVE = 3;

export interface DecoderOptions {
  /** Roughly how many bytes the stream's schemas and actors may take. The default is 256 MiB. */
  readonly memoryLimit?: number;
}

/** The fields of a `posed.v1.StreamFrame` that hold poses. */
export interface PoseMessage {
  readonly poses?: Uint8Array;
  readonly posesContinue?: boolean;
}

interface Definition {
  readonly layout: Layout;
  readonly bytes: number;
  readonly bytesPerActor: number;
  actorsInView: number;
}

interface OpenFrame extends Frame {
  readonly entered: Actor[];
  readonly updated: Actor[];
  readonly left: Departure[];
}

/** Decodes one Subscribe stream from its start. A new stream needs a new decoder. */
export class Decoder {
  readonly #actors = new Map<bigint, ActorState>();
  readonly #definitions = new Map<number, Definition>();
  readonly #definitionOf = new WeakMap<Schema, Definition>();
  readonly #memory: MemoryAccount;

  #pieces: Uint8Array[] = [];
  #pieceBytes = 0;
  /** The frame that is being read, or else the last. */
  #frame: OpenFrame = { tick: 0n, flicks: 0n, time: 0, entered: [], updated: [], left: [] };
  #nextPart = 0n;
  #lastId = 0n;
  /** Whose record is being read, for an error's message. */
  #subject: bigint | undefined;
  #failure: DecodeError | undefined;

  constructor({ memoryLimit = 256 << 20 }: DecoderOptions = {}) {
    this.#memory = new MemoryAccount(memoryLimit);
  }

  /** Those in view, by id. Between the parts of a frame, only some are of the new tick. */
  get actors(): ReadonlyMap<bigint, Actor> {
    return this.#actors;
  }

  /**
   * Takes every StreamFrame in order, and returns a frame when this one completes its poses. Events
   * may still follow: acknowledge the tick once `more` is false.
   *
   * @throws DecodeError, and then the same on every later call.
   */
  push({ poses, posesContinue }: PoseMessage): Frame | undefined {
    if (this.#failure) throw this.#failure;
    let reader: BitReader | undefined;
    try {
      if (poses && poses.length > 0) {
        this.#pieceBytes += poses.length;
        if (this.#pieceBytes > MAX_PART_BYTES) throw new DecodeError('a part is over 64 MiB');
        // The caller may use its buffer again before the rest comes.
        this.#pieces.push(posesContinue ? new Uint8Array(poses) : poses);
      }
      if (posesContinue || this.#pieceBytes === 0) return undefined;
      reader = new BitReader(this.#pieces, this.#pieceBytes);
      this.#pieces = [];
      this.#pieceBytes = 0;
      return this.#readPart(reader);
    } catch (error) {
      if (!(error instanceof DecodeError)) throw error;
      const place = reader ? ` at byte ${reader.bytesRead}` : '';
      const subject = this.#subject === undefined ? '' : `, in actor ${this.#subject}`;
      this.#failure = new DecodeError(`cannot decode poses${place}${subject}: ${error.message}`);
      throw this.#failure;
    }
  }

  #readPart(reader: BitReader): Frame | undefined {
    this.#readHeader(reader);
    let id = 0n, age = 1n;
    let head = reader.bits(8);
    for (; head !== END && head !== MORE; head = reader.bits(8)) {
      if (head === SCHEMA) {
        this.#readSchema(reader);
        continue;
      }
      if (head < ACTOR) throw new DecodeError(`there is no kind of record ${head}`);
      id += BigInt((head >> 2) & 31);
      if (head >= 128) id += reader.bigVarint() * 32n;
      if (id <= this.#lastId) throw new DecodeError(`id ${id} does not rise from ${this.#lastId}`);
      if (id >> 64n !== 0n) throw new DecodeError('an id has more than 64 bits');
      this.#lastId = this.#subject = id;

      const kind = head & 3;
      if (kind === UPDATE_WITH_AGE) age = reader.bigVarint();
      if (kind === ENTER) this.#readEnter(reader, id);
      else if (kind === LEAVE) this.#readLeave(reader, id);
      else this.#readUpdate(reader, id, age);
      this.#subject = undefined;
    }
    if (reader.bytesLeft > 0) throw new DecodeError('the part has bytes after its end');
    this.#nextPart = head === MORE ? this.#nextPart + 1n : 0n;
    return head === MORE ? undefined : this.#frame;
  }

  #readHeader(reader: BitReader): void {
    const version = reader.bits(8);
    if (version !== FORMAT_VERSION) {
      throw new DecodeError(`the format's version is ${version}, not ${FORMAT_VERSION}`);
    }
    const [tick, flicks, part] = [reader.bigVarint(), reader.bigVarint(), reader.bigVarint()];
    const last = this.#frame;
    if (flicks >> 63n !== 0n) throw new DecodeError('the time has more than 63 bits');
    if (part !== this.#nextPart) {
      throw new DecodeError(`part ${part} came where part ${this.#nextPart} was due`);
    }
    if (part > 0n) {
      if (tick === last.tick && flicks === last.flicks) return;
      throw new DecodeError(`part ${part} has another tick or time than the part before`);
    }
    if (tick < last.tick) throw new DecodeError(`the tick goes back from ${last.tick} to ${tick}`);
    if (flicks < last.flicks) throw new DecodeError(`the time goes back at tick ${tick}`);
    const time = Number(flicks) / FLICKS_PER_SECOND;
    this.#frame = { tick, flicks, time, entered: [], updated: [], left: [] };
    this.#lastId = 0n;
  }

  #readSchema(reader: BitReader): void {
    const id = reader.varint("a schema's id", MAX_SCHEMA_ID);
    const old = this.#definitions.get(id);
    if (old && old.actorsInView > 0) {
      throw new DecodeError(`schema ${id} is defined again while an actor in view has it`);
    }
    const start = reader.bytesRead;
    const layout = readLayout(reader);
    const bytes = schemaBytes(layout.schema, reader.bytesRead - start);
    this.#memory.charge(bytes - (old?.bytes ?? 0));
    const definition = { layout, bytes, bytesPerActor: actorBytes(layout.schema), actorsInView: 0 };
    this.#definitions.set(id, definition);
    this.#definitionOf.set(layout.schema, definition);
  }

  #readEnter(reader: BitReader, id: bigint): void {
    const generation = reader.bigVarint();
    const schemaId = reader.varint("a schema's id", MAX_SCHEMA_ID);
    const definition = this.#definitions.get(schemaId);
    if (!definition) throw new DecodeError(`schema ${schemaId} has not been defined`);
    const tags = Array.from({ length: reader.varint('the number of tags', MAX_TAGS) }, () =>
      reader.string('a tag', MAX_STRING_BYTES));

    const old = this.#actors.get(id);
    if (old) this.#remove(old);
    if (old && old.generation !== generation) {
      this.#frame.left.push({ actor: old, reason: 'despawned' });
    }
    this.#memory.charge(definition.bytesPerActor + tagBytes(tags));
    const actor = new ActorState(id, generation, tags, definition.layout);
    this.#readBody(reader, actor);
    ++definition.actorsInView;
    this.#actors.set(id, actor);
    this.#frame.entered.push(actor);
  }

  #readUpdate(reader: BitReader, id: bigint, age: bigint): void {
    const actor = this.#inView(id);
    if (age === 0n) {
      actor.forgetBase();
    } else if (actor.tick + age !== this.#frame.tick) {
      const base = this.#frame.tick - age;
      throw new DecodeError(`its base is tick ${base}, but its last state is of ${actor.tick}`);
    }
    this.#readBody(reader, actor);
    this.#frame.updated.push(actor);
  }

  #readLeave(reader: BitReader, id: bigint): void {
    const actor = this.#inView(id);
    const reason = reader.bits(8);
    if (reason > 1) throw new DecodeError(`there is no reason ${reason} for leaving`);
    this.#remove(actor);
    this.#frame.left.push({ actor, reason: reason === 0 ? 'despawned' : 'out of interest' });
  }

  #readBody(reader: BitReader, actor: ActorState): void {
    actor.readBody(reader);
    actor.tick = this.#frame.tick;
    actor.time = this.#frame.time;
  }

  #inView(id: bigint): ActorState {
    const actor = this.#actors.get(id);
    if (!actor) throw new DecodeError('it is not in view');
    return actor;
  }

  #remove(actor: ActorState): void {
    const definition = this.#definitionOf.get(actor.schema)!;
    --definition.actorsInView;
    this.#memory.refund(definition.bytesPerActor + tagBytes(actor.tags));
    this.#actors.delete(actor.id);
  }
}
