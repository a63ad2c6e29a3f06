import { Vector3 } from 'three';

import type { Hit, QueryResult } from '../generated/posed/v1/query_pb.js';
import { type World, WorldService } from '../generated/posed/v1/world_service_pb.js';
import { Driver } from './control/driver.js';
import type { Stick, Subject } from './control/steering.js';
import { ActorPanel } from './panel/actor_panel.js';
import { Code } from './rpc/bridge.js';
import type { Client } from './rpc/client.js';
import { type Action, command } from './rpc/worlds.js';
import type { Picture, Stage } from './scene/stage.js';
import { byId, fill } from './ui/dom.js';
import type { Figure, Moment } from './world/moment.js';
import type { Reading } from './world/readings.js';
import { Session } from './world/session.js';

/** IK targets and trajectories are read for so many actors, those nearest the camera's target. */
const MOST_MARKED = 24;
/** A mark is not drawn from a reading that is further than this from the moment shown. */
const FRESH_SECONDS = 0.5;
const HIT_SECONDS = 2;

/** One world on the stage: who is selected and followed, and what is done to them. */
export class WorldView {
  readonly session: Session;
  /** The last that was drawn. */
  picture: Picture | undefined;

  private readonly aside = byId('panel', HTMLElement);
  private readonly driver = new Driver((actor) => this.takeCommand(actor));
  private panel: ActorPanel | undefined;
  private hit: Hit | undefined;
  private framed = false;
  /** Where the selected actor last was, and how much of its movement the camera has yet to make. */
  private followed: { actor: bigint; center: Vector3; lag: Vector3 } | undefined;

  constructor(
    private readonly client: Client,
    private readonly stage: Stage,
    world: World,
    public selected: bigint | undefined,
    private readonly onError: (error: unknown) => void,
  ) {
    this.session = new Session(client, world, onError);
  }

  /** Moves on by one animation frame, and draws if that changed anything. */
  animate(nowSeconds: number, elapsed: number, stick: Stick | undefined): void {
    const moment = this.session.advance(nowSeconds);
    if (moment) this.aimCamera(moment, elapsed);
    this.matchPanelToSelection();
    this.driver.update(this.subject(), stick, this.stage.orbit.ahead(), elapsed);
    if (moment && this.hit && Math.abs(moment.tick - this.hit.tick) > this.ticksIn(HIT_SECONDS)) {
      this.hit = undefined;
    }
    const picture = {
      moment,
      selected: this.selected,
      hit: this.hit,
      readings: this.freshReadings(),
    };
    if (!this.stage.stale && this.picture && looksTheSame(picture, this.picture)) return;
    this.stage.draw(picture);
    this.picture = picture;
  }

  /** Reads what the stream does not carry, of the selected actor and of those near the camera. */
  async read(): Promise<void> {
    if (!this.framed && this.session.crowded) this.selected ??= await this.firstActor();
    const { session, selected } = this;
    const wanted = new Set([...(selected === undefined ? [] : [selected]), ...this.marked()]);
    // The present would only push out the readings of the past that is being looked at.
    const actors = [...wanted].filter((actor) => !session.holding || !session.readingOf(actor));
    await Promise.all(actors.map((actor) => session.readings.read(actor)));
  }

  updatePanel(): void {
    const { session } = this;
    this.panel?.update({
      tick: session.shown?.tick ?? 0,
      tickRate: session.world.tickRate,
      reading: session.readingOf(this.panel.actor),
      events: session.events.of(this.panel.actor),
      readOnly: session.world.replay !== undefined,
    });
  }

  /** Selects whoever is at a point of the window, and fires a ray there. Says what came of it. */
  async click(x: number, y: number): Promise<string> {
    const ray = this.stage.orbit.rayAt(x, y);
    const picked = this.stage.pick(ray);
    const answer = await this.session.shoot(ray);
    this.hit = answer.hits.at(0);
    this.selected = this.hit?.actor ?? picked ?? this.selected;
    return describeShot(answer, this.session.world);
  }

  reframe(): void {
    this.framed = false;
  }

  close(): void {
    this.driver.update(undefined, undefined, this.stage.orbit.ahead(), 0);
    this.session.close();
    fill(this.aside);
  }

  /** It changes the canvas's size, so it comes before a picture and not after. */
  private matchPanelToSelection(): void {
    const figure = this.selectedFigure();
    const asset = figure && this.stage.cast.crowdOf(figure)?.asset;
    if (this.panel?.actor !== (asset && figure.id) || this.panel?.asset !== asset) {
      this.panel =
        asset &&
        new ActorPanel(
          figure.id,
          asset,
          (...actions) => this.takeCommand(figure.id)(actions),
          () => (this.selected = undefined),
        );
      fill(this.aside, this.panel?.element);
      this.updatePanel();
      this.stage.stale = true;
    }
  }

  /** Whoever begins to command an actor wants to see what it does, so that ends a pause. */
  private takeCommand(actor: bigint): (actions: Action[]) => void {
    const { client, session, onError } = this;
    if (session.holding) session.setPaused(false);
    return (actions) => void command(client, session.world.name, actor, actions).catch(onError);
  }

  /** Only part of a large world is streamed, so the camera has to be told where to start. */
  private async firstActor(): Promise<bigint | undefined> {
    const request = { world: this.session.world.name, page: { size: 1 } };
    return (await this.client.call(WorldService.method.listActors, request)).actors.at(0)?.id;
  }

  private selectedFigure(): Figure | undefined {
    return this.selected === undefined ? undefined : this.session.shown?.figures.get(this.selected);
  }

  private subject(): Subject | undefined {
    const figure = this.selectedFigure();
    const state = figure && this.session.readings.newest(figure.id)?.state;
    if (!state || this.session.world.replay) return undefined;
    return { figure, state, graph: this.stage.cast.crowdOf(figure)?.asset.graph };
  }

  private aimCamera(moment: Moment, elapsed: number): void {
    if (!this.framed) {
      const [first] = moment.figures.values();
      const subject = this.selectedFigure() ?? (first as Figure | undefined);
      this.framed = subject !== undefined && this.stage.frame(subject, moment);
      if (!this.framed) return;
      this.selected ??= subject?.id;
      this.followed = undefined;
    }
    const figure = this.selectedFigure();
    const center = figure && this.stage.boundsOf(figure)?.center;
    if (!center) return void (this.followed = undefined);
    // It follows the actor's movement and not the actor, so that selecting does not jerk the view.
    if (this.followed?.actor !== figure.id)
      this.followed = { actor: figure.id, center, lag: new Vector3() };
    const { followed } = this;
    followed.lag.add(center).sub(followed.center);
    followed.center = center;
    followed.lag.sub(this.stage.orbit.follow(followed.lag, elapsed));
  }

  private marked(): bigint[] {
    const { cast, layers, orbit } = this.stage;
    const hasMarks = (figure: Figure): boolean => {
      const graph = cast.crowdOf(figure)?.asset.graph;
      const ik = layers.has('ik') && !!graph?.ikChains.length;
      return ik || (layers.has('trajectories') && !!graph?.motionSets.length);
    };
    const distance = ({ position }: Figure): number => position.distanceToSquared(orbit.target);
    return [...(this.session.shown?.figures.values() ?? [])]
      .filter(hasMarks)
      .sort((a, b) => distance(a) - distance(b))
      .slice(0, MOST_MARKED)
      .map(({ id }) => id);
  }

  private freshReadings(): Map<bigint, Reading> {
    const { session } = this;
    const fresh = new Map<bigint, Reading>();
    for (const actor of session.readings.actors()) {
      const reading = session.readingOf(actor);
      const age = Math.abs((reading?.tick ?? 0) - (session.shown?.tick ?? 0));
      if (reading && age <= this.ticksIn(FRESH_SECONDS)) fresh.set(actor, reading);
    }
    return fresh;
  }

  private ticksIn(seconds: number): number {
    return Math.max(1, seconds * this.session.world.tickRate);
  }
}

function looksTheSame(a: Picture, b: Picture): boolean {
  return (
    a.moment === b.moment &&
    a.selected === b.selected &&
    a.hit === b.hit &&
    a.readings.size === b.readings.size &&
    [...a.readings].every(([actor, reading]) => reading === b.readings.get(actor))
  );
}

function describeShot({ code, message, hits, tick }: QueryResult, world: World): string {
  if (code === Code.outOfRange) {
    return `No shot: this moment has left the world's history of ${world.historySeconds} s.`;
  }
  if (code !== Code.ok) return `No shot: ${message}`;
  const when = `tick ${Number(tick.toFixed(2))}`;
  const hit = hits.at(0);
  if (!hit) return `Missed at ${when}.`;
  return `Hit actor ${hit.actor} in ${hit.hitbox}, ${hit.distance.toFixed(1)} m away, at ${when}.`;
}
