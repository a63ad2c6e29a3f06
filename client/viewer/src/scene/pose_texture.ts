import { type Color, DataTexture, FloatType, type Matrix4, RGBAFormat } from 'three';

/** Texels are numbered straight through, and wrap at this width. */
export const TEXTURE_WIDTH = 2048;
const TEXEL = 4;

function floatTexture(texels: number): { texture: DataTexture; data: Float32Array } {
  const height = Math.max(1, Math.ceil(texels / TEXTURE_WIDTH));
  const data = new Float32Array(TEXEL * TEXTURE_WIDTH * height);
  const texture = new DataTexture(data, TEXTURE_WIDTH, height, RGBAFormat, FloatType);
  texture.needsUpdate = true;
  return { texture, data };
}

/**
 * A row of texels for each actor: one with its tint and a bit for each moving garment, and then
 * three for each of its matrices.
 */
export class PoseTexture {
  readonly uniforms;
  private data: Float32Array;
  private readonly rowLength: number;

  constructor(matrices: number) {
    this.rowLength = 1 + 3 * matrices;
    const { texture, data } = floatTexture(this.rowLength);
    this.data = data;
    this.uniforms = {
      poses: { value: texture },
      rowLength: { value: this.rowLength },
    };
  }

  /** Makes room for so many rows, which are then all to be written. */
  begin(rows: number): void {
    const { poses } = this.uniforms;
    poses.value.needsUpdate = true;
    if (TEXEL * rows * this.rowLength <= this.data.length) return;
    poses.value.dispose();
    ({ texture: poses.value, data: this.data } = floatTexture(1.25 * rows * this.rowLength));
  }

  setActor(row: number, tint: Color, garments: number): void {
    const start = TEXEL * row * this.rowLength;
    tint.toArray(this.data, start);
    this.data[start + 3] = garments;
  }

  setMatrix(row: number, index: number, { elements }: Matrix4): void {
    let at = this.matrixStart(row, index);
    for (let axis = 0; axis < 3; ++axis) {
      for (let column = 0; column < 4; ++column) this.data[at++] = elements[4 * column + axis];
    }
  }

  originAt(row: number, index: number): [number, number, number] {
    const at = this.matrixStart(row, index) + 3;
    return [this.data[at], this.data[at + TEXEL], this.data[at + 2 * TEXEL]];
  }

  dispose(): void {
    this.uniforms.poses.value.dispose();
  }

  private matrixStart(row: number, index: number): number {
    return TEXEL * (row * this.rowLength + 1 + 3 * index);
  }
}
