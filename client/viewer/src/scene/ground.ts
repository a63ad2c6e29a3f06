import { Mesh, PlaneGeometry, ShaderMaterial, type Vector3 } from 'three';

import { HAZE_GLSL, hazeUniforms } from './haze.js';

const VERTEX = /* glsl */ `
  varying vec3 vWorld;
  void main() {
    vWorld = (modelMatrix * vec4(position, 1.0)).xyz;
    gl_Position = projectionMatrix * viewMatrix * vec4(vWorld, 1.0);
  }
`;

const FRAGMENT = /* glsl */ `
  ${HAZE_GLSL}
  varying vec3 vWorld;

  // Lines fade out before they are so close that they would shimmer.
  float lines(vec2 cells) {
    vec2 pixel = fwidth(cells);
    vec2 away = abs(fract(cells - 0.5) - 0.5) / pixel;
    float fade = 1.0 - smoothstep(0.05, 0.4, max(pixel.x, pixel.y));
    return fade * (1.0 - min(min(away.x, away.y), 1.0));
  }

  void main() {
    float grid = max(0.4 * lines(vWorld.xz), lines(vWorld.xz / 5.0));
    vec3 color = mix(vec3(0.052, 0.067, 0.098), vec3(0.105, 0.135, 0.19), grid);
    gl_FragColor = vec4(hazed(color, vWorld), 1.0);
    #include <colorspace_fragment>
  }
`;

/** A floor without end at height zero, with a line every metre. It hides nothing below it. */
export class Ground {
  readonly mesh = new Mesh(
    new PlaneGeometry(2, 2, 8, 8).rotateX(-Math.PI / 2),
    new ShaderMaterial({
      vertexShader: VERTEX,
      fragmentShader: FRAGMENT,
      uniforms: hazeUniforms,
      depthWrite: false,
    }),
  );

  constructor() {
    this.mesh.renderOrder = -1;
  }

  spreadUnder(eye: Vector3, reach: number): void {
    this.mesh.position.set(eye.x, 0, eye.z);
    this.mesh.scale.setScalar(reach);
  }
}
