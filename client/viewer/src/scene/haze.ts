// Everything fades into the sky with distance, which gives a crowd depth and the floor no edge.

import { Color } from 'three';

export const SKY = new Color(0x161b26);

/** Shared by every material. At `hazeEnd` metres from the eye, nothing is left. */
export const hazeUniforms = { sky: { value: SKY }, hazeEnd: { value: 100 } };

export const HAZE_GLSL = /* glsl */ `
  uniform vec3 sky;
  uniform float hazeEnd;

  float clearness(vec3 world) {
    float left = 1.0 - smoothstep(0.05, 1.0, distance(world, cameraPosition) / hazeEnd);
    return left * left * left;
  }

  vec3 hazed(vec3 color, vec3 world) {
    return mix(sky, color, clearness(world));
  }
`;
