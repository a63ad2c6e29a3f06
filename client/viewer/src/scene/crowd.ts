import {
  Box3,
  Color,
  type Frustum,
  Group,
  type InstancedBufferGeometry,
  LineSegments,
  Matrix4,
  Mesh,
  Points,
  type Ray,
  type ShaderMaterial,
  Sphere,
  Vector3,
} from 'three';

import type { GetAssetResponse } from '../../generated/posed/v1/asset_service_pb.js';
import { UP } from '../geometry.js';
import type { Figure } from '../world/moment.js';
import { cloth, solidBody } from './body.js';
import { litMaterial, type Shading, shadowMaterial, wireMaterial } from './crowd_material.js';
import type { Layer } from './layers.js';
import { PoseTexture } from './pose_texture.js';
import { originOf, placementOf, type Rig } from './rig.js';
import type { Skin } from './skin.js';
import { boneLines, hitboxLines, jointPoints, socketAxes } from './wires.js';

const TINTS = [0xe9e4da, 0x8fb8e8, 0xe8b77a, 0x93cfb4, 0xc3b1e6, 0xdfe3ea, 0x79a8c9].map(
  (hex) => new Color(hex),
);
/** How bright bodies are under lines, which would not show on them otherwise. */
const DIMMED = 0.16;
/** Flesh and a shadow reach beyond the joints, by up to this many times their radius. */
const CULLING_MARGIN = 2.5;
/** A ray picks an actor if it passes so near a bone, as a share of the actor's height. */
const PICKING_REACH = 0.08;

type Drawable = (Mesh | LineSegments | Points) & {
  geometry: InstancedBufferGeometry;
  material: ShaderMaterial;
};

const box = new Box3();
const point = new Vector3();
const product = new Matrix4();

/** Every actor of one version of an asset. Each of its parts is drawn in one call for them all. */
export class Crowd {
  readonly group = new Group();
  private readonly poses: PoseTexture;
  private readonly brightness = { value: 1 };
  private readonly parts = new Map<Drawable, Layer>();
  private readonly bones: [number, number][];
  private readonly bodyJoints: number[];
  /** At rest and at a scale of 1: the body's longest side, and its middle above its joints'. */
  private readonly size: number;
  private readonly lift: number;
  /** Those in the last picture, by row. */
  private drawn: Figure[] = [];

  constructor(
    readonly asset: GetAssetResponse,
    private readonly rig: Rig,
    private readonly skin: Skin | undefined,
  ) {
    const { graph, hitboxes, hitboxesFitted } = asset;
    this.bones = rig.bones();
    this.bodyJoints =
      this.bones.length > 0 ? [...new Set(this.bones.flat())] : [...rig.parents.keys()];
    const ofJoints = new Box3().setFromPoints(
      this.bodyJoints.map((joint) => originOf(rig.rest[joint])),
    );
    const whole = ofJoints.clone().union(skin?.box ?? ofJoints);
    this.size = Math.max(rig.size, ...whole.getSize(point));
    this.lift = whole.getCenter(point).y - ofJoints.getCenter(point).y;
    this.poses = new PoseTexture(rig.parents.length + (skin?.bindings.length ?? 0));

    if (skin) {
      this.addSolid(skin.geometry, { weighted: true, open: true });
    } else {
      this.addSolid(solidBody(rig, hitboxes, hitboxesFitted), {});
      graph?.garments.forEach((garment, index) => {
        this.addSolid(cloth(rig, garment), { garment: index, open: true });
      });
    }
    const wire = wireMaterial(this.poses.uniforms);
    this.add('hitboxes', new LineSegments(hitboxLines(hitboxes), wire), 2);
    this.add('skeletons', new LineSegments(boneLines(rig), wire), 3);
    this.add('skeletons', new Points(jointPoints(rig), wire), 3);
    this.add('sockets', new LineSegments(socketAxes(rig, graph?.sockets ?? []), wire), 4);
  }

  /** Poses those of `figures` that the camera may see. */
  update(figures: readonly Figure[], frustum: Frustum, layers: ReadonlySet<Layer>): void {
    this.poses.begin(figures.length);
    this.drawn = [];
    for (const figure of figures) {
      const joints = this.rig.pose(figure);
      const bounds = this.enclose(figure, joints);
      bounds.radius *= CULLING_MARGIN;
      if (frustum.intersectsSphere(bounds)) this.write(this.drawn.push(figure) - 1, figure, joints);
    }
    this.brightness.value = layers.has('skeletons') || layers.has('hitboxes') ? DIMMED : 1;
    for (const [part, layer] of this.parts) {
      part.geometry.instanceCount = this.drawn.length;
      part.visible = layers.has(layer) && this.drawn.length > 0;
    }
  }

  /** A sphere about the middle of the body. */
  boundsOf(figure: Figure): Sphere {
    return this.enclose(figure, this.rig.pose(figure));
  }

  heightOf(figure: Figure): number {
    return this.size * figure.scale;
  }

  /** Where the last picture has each of an actor's joints, if it has the actor. */
  jointsOf(actor: bigint): Vector3[] | undefined {
    const row = this.drawn.findIndex(({ id }) => id === actor);
    return row < 0 ? undefined : this.jointsIn(row);
  }

  /** The actors of the last picture that a ray passes through, with how far along it they are. */
  pick(ray: Ray): { actor: bigint; distance: number }[] {
    return this.drawn.flatMap((figure, row) => {
      const joints = this.jointsIn(row);
      const reach = (PICKING_REACH * this.heightOf(figure)) ** 2;
      const touched =
        joints.some((joint) => ray.distanceSqToPoint(joint) < reach) ||
        this.bones.some(([from, to]) => ray.distanceSqToSegment(joints[from], joints[to]) < reach);
      const distance = joints[this.bodyJoints[0]].distanceTo(ray.origin);
      return touched ? [{ actor: figure.id, distance }] : [];
    });
  }

  dispose(): void {
    this.group.removeFromParent();
    this.poses.dispose();
    for (const { geometry, material } of this.parts.keys()) {
      geometry.dispose();
      material.dispose();
    }
  }

  private jointsIn(row: number): Vector3[] {
    return this.rig.parents.map((_, joint) => new Vector3(...this.poses.originAt(row, joint)));
  }

  private enclose(figure: Figure, joints: readonly Matrix4[]): Sphere {
    box.makeEmpty();
    for (const joint of this.bodyJoints)
      box.expandByPoint(point.setFromMatrixPosition(joints[joint]));
    const radius = Math.max(this.heightOf(figure), ...box.getSize(point)) / 2;
    return new Sphere(
      box.getCenter(new Vector3()).addScaledVector(UP, this.lift * figure.scale),
      radius,
    );
  }

  private write(row: number, figure: Figure, joints: readonly Matrix4[]): void {
    this.poses.setActor(row, tintOf(figure.id), this.movingGarments(figure));
    joints.forEach((matrix, joint) => this.poses.setMatrix(row, joint, matrix));
    this.skin?.bindings.forEach(({ joint, offset }, index) => {
      const carrier = joint === undefined ? placementOf(figure, product) : joints[joint];
      this.poses.setMatrix(row, joints.length + index, product.multiplyMatrices(carrier, offset));
    });
  }

  /** The stream does not say which are simulated, but one that is not stays at rest. */
  private movingGarments(figure: Figure): number {
    return (this.asset.graph?.garments ?? []).reduce(
      (bits, { joints }, index) =>
        joints.every((joint) => this.rig.isAtRest(figure, joint)) ? bits : bits | (1 << index),
      0,
    );
  }

  private addSolid(geometry: InstancedBufferGeometry, shading: Shading): void {
    const uniforms = { ...this.poses.uniforms, brightness: this.brightness };
    this.add('bodies', new Mesh(geometry, litMaterial(uniforms, shading)), 0);
    this.add('bodies', new Mesh(geometry, shadowMaterial(uniforms, shading)), 0);
  }

  private add(layer: Layer, part: Drawable, renderOrder: number): void {
    part.frustumCulled = false;
    part.renderOrder = renderOrder;
    this.parts.set(part, layer);
    this.group.add(part);
  }
}

/** Steps of the golden ratio make no stripes in a grid of actors. */
function tintOf(actor: bigint): Color {
  const turns = Number(BigInt.asUintN(24, actor - 1n)) * 0.618034;
  return TINTS[Math.floor((turns % 1) * TINTS.length)];
}
