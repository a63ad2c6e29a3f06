import {
  type BufferGeometry,
  Color,
  CylinderGeometry,
  Group,
  InstancedMesh,
  Matrix4,
  MeshBasicMaterial,
  Quaternion,
  RingGeometry,
  SphereGeometry,
  Vector3,
} from 'three';

import { UP } from '../geometry.js';

const CAPACITY = 1024;
const UNTURNED = new Quaternion();

/** Copies of one shape, of which any beyond the capacity are left out. */
class Stamps {
  readonly mesh: InstancedMesh;

  constructor(geometry: BufferGeometry, onTop: boolean) {
    const material = new MeshBasicMaterial({ transparent: true, depthTest: !onTop, opacity: 0.9 });
    this.mesh = new InstancedMesh(geometry, material, CAPACITY);
    this.mesh.setColorAt(0, new Color());
    this.mesh.count = 0;
    this.mesh.frustumCulled = false;
    this.mesh.renderOrder = onTop ? 5 : 1;
  }

  add(position: Vector3, rotation: Quaternion, scale: Vector3, color: number): void {
    const { mesh } = this;
    if (mesh.count === CAPACITY) return;
    mesh.setMatrixAt(mesh.count, new Matrix4().compose(position, rotation, scale));
    mesh.setColorAt(mesh.count++, new Color(color));
    mesh.instanceMatrix.needsUpdate = true;
    if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
  }
}

/** Dots, rods and rings in world space, which are drawn afresh for each picture. */
export class Sketch {
  private readonly dots = new Stamps(new SphereGeometry(1, 12, 8), true);
  private readonly rods = new Stamps(new CylinderGeometry(1, 1, 1, 6), false);
  private readonly rings = new Stamps(new RingGeometry(0.9, 1, 40).rotateX(-Math.PI / 2), false);
  readonly group = new Group().add(this.dots.mesh, this.rods.mesh, this.rings.mesh);

  clear(): void {
    for (const { mesh } of [this.dots, this.rods, this.rings]) mesh.count = 0;
  }

  /** It shows through whatever is in front of it. */
  dot(center: Vector3, radius: number, color: number): void {
    this.dots.add(center, UNTURNED, new Vector3().setScalar(radius), color);
  }

  rod(from: Vector3, to: Vector3, radius: number, color: number): void {
    const axis = to.clone().sub(from);
    const scale = new Vector3(radius, axis.length(), radius);
    const rotation = new Quaternion().setFromUnitVectors(UP, axis.normalize());
    this.rods.add(from.clone().lerp(to, 0.5), rotation, scale, color);
  }

  /** It lies flat. */
  ring(center: Vector3, radius: number, color: number): void {
    this.rings.add(center, UNTURNED, new Vector3().setScalar(radius), color);
  }
}
