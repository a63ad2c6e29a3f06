import type { World } from '../generated/posed/v1/world_service_pb.js';
import { Keyboard } from './control/keyboard.js';
import { type Opened, openFiles, openPast } from './control/open_files.js';
import { Bridge, Code, hasCode } from './rpc/bridge.js';
import { Client } from './rpc/client.js';
import { tokenTrouble } from './rpc/sign_in.js';
import { listWorlds } from './rpc/worlds.js';
import { Stage } from './scene/stage.js';
import { type Address, readAddress, writeAddress } from './ui/address.js';
import { byId } from './ui/dom.js';
import { onClick, onFiles, onLayers } from './ui/inputs.js';
import type { Emptiness, Notices } from './ui/notices.js';
import { Stats } from './ui/stats.js';
import { Transport } from './ui/transport.js';
import { WorldMenu } from './ui/world_menu.js';
import { WorldView } from './world_view.js';

const SURVEY_MS = 1000;
const READ_MS = 100;
const MOST_NOTES = 3;
const NOTE_MS = 10000;
const DROP_ADVICE = 'Drop a glTF, GLB or BVH file here to see it play';

/** The page: its connection, the daemon's worlds, and the one of them that is shown. */
export class App {
  readonly stage: Stage;
  view: WorldView | undefined;

  private readonly client: Client;
  private readonly menu = new WorldMenu((world) => this.go({ world }));
  private readonly stats = new Stats();
  private readonly transport: Transport;
  private readonly keyboard: Keyboard;
  private address = readAddress();
  /** Unknown until the daemon has first answered. */
  private worlds: World[] | undefined;
  private connectionLost = false;
  /** Why the daemon no longer takes the page's token, if it does not. */
  private refusal: string | undefined;
  private lastFrameMs = 0;

  constructor(
    socketUrl: string,
    private readonly notices: Notices,
  ) {
    const canvas = byId('canvas', HTMLCanvasElement);
    this.client = new Client(new Bridge(socketUrl, (connected) => this.noteConnection(connected)));
    this.stage = new Stage(canvas, this.client, this.report);
    this.transport = new Transport((world) => void this.open(world, openPast(this.client, world)));
    this.keyboard = new Keyboard({
      Space: () => this.transport.togglePause(),
      KeyF: () => this.view?.reframe(),
      Escape: () => this.view && (this.view.selected = undefined),
    });
    onLayers((layer, shown) => this.stage.show(layer, shown));
    onFiles((files) => void this.open(nameFiles(files), openFiles(this.client, files)));
    onClick(canvas, (x, y) => {
      const { view } = this;
      view?.click(x, y).then((result) => {
        if (view === this.view) notices.setShot(result);
      }, this.report);
    });
    addEventListener('hashchange', () => this.go(readAddress()));
  }

  run(): void {
    void this.repeat(SURVEY_MS, async () => {
      await this.survey();
      this.view?.session.attend(this.stage.orbit.target, this.view.selected);
      this.stats.update(this.view?.session);
    });
    void this.repeat(READ_MS, async () => this.view?.read());
    setInterval(() => this.updateText(), READ_MS);
    this.animate(performance.now());
  }

  /** A lost connection or token has its banner, and needs no word for each call that it fails. */
  private readonly report = (error: unknown): void => {
    if (hasCode(error, Code.unavailable) || hasCode(error, Code.unauthenticated)) return;
    this.notices.complain(error);
  };

  private async repeat(pauseMs: number, task: () => Promise<void>): Promise<never> {
    for (;;) {
      if (this.client.connected) await task().catch(this.report);
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
    }
  }

  private animate(nowMs: number): void {
    requestAnimationFrame((next) => this.animate(next));
    const elapsed = Math.max(0, nowMs - this.lastFrameMs) / 1000;
    this.lastFrameMs = nowMs;
    if (this.view) {
      this.view.animate(performance.now() / 1000, elapsed, this.keyboard.stick());
    } else if (this.stage.stale) {
      this.stage.draw({
        moment: undefined,
        selected: undefined,
        hit: undefined,
        readings: new Map(),
      });
    }
  }

  private noteConnection(connected: boolean): void {
    if (connected && this.connectionLost) this.notices.say('Connected again.');
    this.connectionLost = !connected;
    if (connected) {
      this.refusal = undefined;
      this.survey().catch(this.report);
    } else {
      this.stats.update(undefined);
      void tokenTrouble().then((why) => (this.refusal = why));
    }
  }

  private async survey(): Promise<void> {
    this.worlds = await listWorlds(this.client);
    this.showChosenWorld();
  }

  private go(address: Address): void {
    this.address = address;
    this.closeView();
    this.showChosenWorld();
  }

  private showChosenWorld(): void {
    const worlds = this.worlds ?? [];
    const busiest = [...worlds].sort((a, b) => b.actorCount - a.actorCount).at(0);
    const name = this.address.world ?? busiest?.name;
    const world = worlds.find((candidate) => candidate.name === name);
    this.address = { world: name, actor: this.view ? this.view.selected : this.address.actor };
    this.menu.update(
      worlds.map((candidate) => candidate.name),
      name,
    );
    if (!world) this.closeView();
    else if (this.view) this.view.session.world = world;
    else this.view = new WorldView(this.client, this.stage, world, this.address.actor, this.report);
  }

  private closeView(): void {
    if (!this.view) return;
    this.view.close();
    this.view = undefined;
    this.transport.update(undefined);
    this.stage.cast.clear();
    this.stage.stale = true;
    this.notices.setShot('');
  }

  private async open(what: string, opening: Promise<Opened>): Promise<void> {
    const dismiss = this.notices.say(`Opening ${what}…`, Infinity);
    try {
      const { world, notes } = await opening;
      this.worlds = await listWorlds(this.client);
      this.go({ world });
      for (const note of notes.slice(0, MOST_NOTES)) this.notices.say(note, NOTE_MS);
    } catch (error) {
      this.notices.complain(error);
    } finally {
      dismiss();
    }
  }

  private updateText(): void {
    const { view } = this;
    view?.updatePanel();
    this.transport.update(view?.session);
    this.notices.setBanner(this.trouble());
    this.notices.setEmptiness(this.emptiness());
    if (view) writeAddress(view.session.world.name, view.selected);
  }

  private trouble(): string {
    if (this.connectionLost && this.refusal) {
      return `Signed out: ${this.refusal}. Reload the page to give another token.`;
    }
    if (this.connectionLost) return 'The daemon is not answering. Reconnecting…';
    const { world, feed } = this.view?.session ?? {};
    return world?.storageError || world?.replay?.error || feed?.failure || '';
  }

  private emptiness(): Emptiness | undefined {
    if (!this.worlds || this.connectionLost) return undefined;
    if (this.worlds.length === 0) {
      const advice = `${DROP_ADVICE}, or start the daemon with a crowd:`;
      return {
        title: 'This daemon has no worlds',
        advice,
        command: `posed --demo --http ${location.host}`,
      };
    }
    if (!this.view) {
      const advice = 'Choose another above. This one will be shown if it is made.';
      return { title: `There is no world “${this.address.world}”`, advice };
    }
    const { world, shown } = this.view.session;
    if (shown?.figures.size !== 0 || world.replay || this.view.session.crowded) return undefined;
    if (world.actorCount > 0 && world.stepped) {
      const advice = 'Its actors will appear with its next tick:';
      return {
        title: `“${world.name}” waits for a step`,
        advice,
        command: `posectl world step ${world.name}`,
      };
    }
    const advice = `${DROP_ADVICE}, or spawn an actor:`;
    return {
      title: `Nobody is in “${world.name}”`,
      advice,
      command: `posectl spawn ${world.name} 1 ASSET`,
    };
  }
}

function nameFiles(files: File[]): string {
  return files.length === 1 ? files[0].name : `${files.length} files`;
}
