// An asset's real meshes, joined into one geometry so that they take one call to draw.

import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  Color,
  InstancedBufferGeometry,
  type Matrix4,
  Vector3,
} from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';

import {
  AssetService,
  type GetMeshResponse,
  type MeshInfo,
} from '../../generated/posed/v1/asset_service_pb.js';
import { fromAxes } from '../geometry.js';
import type { Client } from '../rpc/client.js';
import type { AssetId } from '../world/moment.js';
import type { Rig } from './rig.js';

const INFLUENCES = 4;
/** So many vertices of each mesh are enough to judge its size by. */
const SIZE_SAMPLES = 64;

/** From a mesh's space to a joint's, or with no joint to the actor's. */
export interface Binding {
  readonly joint: number | undefined;
  readonly offset: Matrix4;
}

export interface Skin {
  /** Its vertices number the bindings on from the skeleton's last joint. */
  readonly geometry: InstancedBufferGeometry;
  readonly bindings: readonly Binding[];
  /** About the box around it at rest. A large head reaches far beyond its joint. */
  readonly box: Box3;
}

interface Pieces {
  readonly info: MeshInfo;
  readonly messages: GetMeshResponse[];
}

/** Gives nothing for an asset that has no meshes. */
export async function loadSkin(
  client: Client,
  asset: AssetId,
  rig: Rig,
): Promise<Skin | undefined> {
  const meshes: Pieces[] = [];
  const request = { asset: asset.name, version: asset.version };
  for (const message of await client.download(AssetService.method.getMesh, request)) {
    if (message.mesh) meshes.push({ info: message.mesh, messages: [] });
    meshes.at(-1)?.messages.push(message);
  }
  if (meshes.length === 0) return undefined;

  const palette = new Palette(rig);
  const parts = meshes.map((mesh) => geometryOf(mesh, palette));
  const { attributes, index } = mergeGeometries(parts);
  const geometry = new InstancedBufferGeometry().setIndex(index);
  for (const [name, attribute] of Object.entries(attributes))
    geometry.setAttribute(name, attribute);
  const box = new Box3().setFromPoints(parts.flatMap((part) => restSamples(part, palette)));
  return { geometry, bindings: palette.bindings, box };
}

/** The bindings of all meshes. Those of one skin are the same in each, and are kept once. */
class Palette {
  readonly bindings: Binding[] = [];
  private readonly places = new Map<string, number>();

  constructor(private readonly rig: Rig) {}

  placesOf({ joints, inverseBinds }: MeshInfo): number[] {
    return joints.map((joint, index) => {
      const offset = fromAxes(inverseBinds, 12 * index);
      const key = `${joint} ${offset.elements.join()}`;
      const place =
        this.places.get(key) ??
        this.bindings.push({ joint: joint < 0 ? undefined : joint, offset }) - 1;
      this.places.set(key, place);
      return this.rig.parents.length + place;
    });
  }

  moveToRest(point: Vector3, place: number): Vector3 {
    const { joint, offset } = this.bindings[place - this.rig.parents.length];
    point.applyMatrix4(offset);
    return joint === undefined ? point : point.applyMatrix4(this.rig.rest[joint]);
  }
}

function geometryOf({ info, messages }: Pieces, palette: Palette): BufferGeometry {
  const joined = (
    list: 'positions' | 'normals' | 'influences' | 'weights' | 'triangles',
  ): number[] => messages.flatMap((message) => message[list]);
  const floats = (numbers: number[], size: number): BufferAttribute =>
    new BufferAttribute(Float32Array.from(numbers), size);
  const forEveryVertex = (numbers: number[]): BufferAttribute =>
    floats(
      Array.from({ length: 4 * info.vertexCount }, (_, i) => numbers[i % 4]),
      4,
    );

  const places = palette.placesOf(info);
  const geometry = new BufferGeometry()
    .setIndex(joined('triangles'))
    .setAttribute('position', floats(joined('positions'), 3))
    .setAttribute('paint', forEveryVertex(paintOf(info)));
  if (info.rigid) {
    geometry.setAttribute('joints', forEveryVertex([places[0], 0, 0, 0]));
    geometry.setAttribute('weights', forEveryVertex([1, 0, 0, 0]));
  } else {
    geometry.setAttribute(
      'joints',
      floats(
        joined('influences').map((influence) => places[influence]),
        INFLUENCES,
      ),
    );
    geometry.setAttribute('weights', floats(joined('weights'), INFLUENCES));
  }
  const normals = joined('normals');
  if (normals.length > 0) geometry.setAttribute('normal', floats(normals, 3));
  else geometry.computeVertexNormals();
  return geometry;
}

/** White stands for a texture that was not read. It takes the actor's tint, darker on a prop. */
function paintOf({ color, rigid }: MeshInfo): number[] {
  const own = new Color().fromArray(color);
  if (own.getHex() !== 0xffffff) return [...own, 0];
  return rigid ? [0.42, 0.5, 0.64, 1] : [1, 1, 1, 1];
}

function restSamples({ attributes }: BufferGeometry, palette: Palette): Vector3[] {
  const { position, joints } = attributes;
  return Array.from({ length: SIZE_SAMPLES }, (_, sample) => {
    const vertex = Math.floor((sample * position.count) / SIZE_SAMPLES);
    return palette.moveToRest(
      new Vector3().fromBufferAttribute(position, vertex),
      joints.getX(vertex),
    );
  });
}
