import {
  type BufferGeometry,
  Color,
  Float32BufferAttribute,
  InstancedBufferGeometry,
  Vector3,
} from 'three';

/** A vertex's own colour, and how much of the actor's tint multiplies it. */
export interface Paint {
  readonly color: Color;
  readonly tint: number;
}

export const TINTED: Paint = { color: new Color(1, 1, 1), tint: 1 };

export function fixedPaint(color: number): Paint {
  return { color: new Color(color), tint: 0 };
}

/** Gathers vertices that each follow one joint, and are given in that joint's space. */
export class GeometryBuilder {
  private readonly positions: number[] = [];
  private readonly normals: number[] = [];
  private readonly paints: number[] = [];
  private readonly joints: number[] = [];
  private readonly indices: number[] = [];

  get empty(): boolean {
    return this.joints.length === 0;
  }

  /** Returns the vertex's index. */
  vertex(joint: number, position: Vector3, paint: Paint, normal = new Vector3(0, 1, 0)): number {
    this.positions.push(...position);
    this.normals.push(...normal);
    this.paints.push(...paint.color, paint.tint);
    return this.joints.push(joint) - 1;
  }

  /** Joins vertices: one for a point, two for a line and three for a triangle. */
  join(...vertices: number[]): void {
    this.indices.push(...vertices);
  }

  line(joint: number, from: Vector3, to: Vector3, paint: Paint): void {
    this.join(this.vertex(joint, from, paint), this.vertex(joint, to, paint));
  }

  /** Adds indexed triangles. */
  solid(joint: number, geometry: BufferGeometry, paint: Paint): void {
    const first = this.joints.length;
    const { position, normal } = geometry.attributes;
    for (let i = 0; i < position.count; ++i) {
      this.vertex(
        joint,
        new Vector3().fromBufferAttribute(position, i),
        paint,
        new Vector3().fromBufferAttribute(normal, i),
      );
    }
    for (const index of geometry.index?.array ?? []) this.indices.push(first + index);
  }

  build(): InstancedBufferGeometry {
    return new InstancedBufferGeometry()
      .setAttribute('position', new Float32BufferAttribute(this.positions, 3))
      .setAttribute('normal', new Float32BufferAttribute(this.normals, 3))
      .setAttribute('paint', new Float32BufferAttribute(this.paints, 4))
      .setAttribute('joints', new Float32BufferAttribute(this.joints, 1))
      .setIndex(this.indices);
  }
}
