import { Group } from 'three';

import { AssetService } from '../../generated/posed/v1/asset_service_pb.js';
import { Code, hasCode } from '../rpc/bridge.js';
import type { Client } from '../rpc/client.js';
import { messageOf } from '../ui/notices.js';
import type { AssetId, Figure } from '../world/moment.js';
import { Crowd } from './crowd.js';
import { Rig } from './rig.js';
import { loadSkin } from './skin.js';

/** Crowds that are out of the picture are kept, up to this many, for when they come back. */
const MOST_IDLE = 8;
/** A socket takes 128 calls at a time, and refuses any more. */
const MOST_UNDER_WAY = 16;

/** A crowd for each version of an asset, made when its first actor is seen. */
export class Cast {
  readonly group = new Group();
  /** Has no crowd for one that is on its way, or that could not be had. */
  private readonly crowds = new Map<string, Crowd | undefined>();
  private underWay = 0;
  /** A load that began before the last `clear` may bring what that was to be rid of. */
  private clearings = 0;

  constructor(
    private readonly client: Client,
    private readonly onLoad: () => void,
    private readonly onError: (error: unknown) => void,
  ) {}

  get loading(): boolean {
    return this.underWay > 0;
  }

  all(): Crowd[] {
    return [...this.crowds.values()].filter((crowd) => crowd !== undefined);
  }

  crowdOf({ asset }: Figure): Crowd | undefined {
    const key = `${asset.name}@${asset.version}`;
    const canLoad = this.client.connected && this.underWay < MOST_UNDER_WAY;
    if (canLoad && !this.crowds.has(key)) void this.load(key, asset);
    return this.crowds.get(key);
  }

  /** Sorts figures into their crowds. Every crowd is listed, even with nobody in it. */
  assign(figures: Iterable<Figure>): Map<Crowd, Figure[]> {
    const members = new Map(this.all().map((crowd): [Crowd, Figure[]] => [crowd, []]));
    for (const figure of figures) {
      const crowd = this.crowdOf(figure);
      if (crowd) members.get(crowd)?.push(figure);
    }
    const idle = [...this.crowds].filter(([, crowd]) => crowd && members.get(crowd)?.length === 0);
    for (const [key, crowd] of idle.slice(0, -MOST_IDLE)) {
      if (crowd) members.delete(crowd);
      this.forget(key);
    }
    return members;
  }

  /** Has every asset read again, since an upload can change its meshes and keep its version. */
  clear(): void {
    ++this.clearings;
    for (const key of this.crowds.keys()) this.forget(key);
  }

  private forget(key: string): void {
    this.crowds.get(key)?.dispose();
    this.crowds.delete(key);
  }

  private async load(key: string, id: AssetId): Promise<void> {
    this.crowds.set(key, undefined);
    ++this.underWay;
    const { clearings } = this;
    try {
      const asset = await this.client.call(AssetService.method.getAsset, id);
      const rig = new Rig(asset.skeleton?.joints ?? []);
      const skin = await loadSkin(this.client, id, rig).catch((error: unknown) => {
        if (hasCode(error, Code.unavailable)) throw error;
        this.onError(new Error(`${id.name} is drawn without its meshes: ${messageOf(error)}`));
        return undefined;
      });
      if (clearings !== this.clearings) return;
      const crowd = new Crowd(asset, rig, skin);
      this.crowds.set(key, crowd);
      this.group.add(crowd.group);
    } catch (error) {
      if (clearings !== this.clearings) return;
      if (hasCode(error, Code.unavailable)) this.crowds.delete(key);
      else this.onError(error);
    } finally {
      --this.underWay;
      this.onLoad();
    }
  }
}
