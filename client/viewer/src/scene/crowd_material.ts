// The shaders that draw a whole crowd in one call. Each instance is an actor, and reads its own row
// of the pose texture: see PoseTexture.

import {
  DoubleSide,
  type IUniform,
  NotEqualStencilFunc,
  ReplaceStencilOp,
  ShaderMaterial,
} from 'three';

import { HAZE_GLSL, hazeUniforms } from './haze.js';
import { TEXTURE_WIDTH } from './pose_texture.js';

export interface Shading {
  /** Each vertex has four joints and `weights`, and not one joint. */
  readonly weighted?: boolean;
  /** It is drawn only for actors in whom this garment moves. */
  readonly garment?: number;
  /** Its inside may show. */
  readonly open?: boolean;
}

const LIGHT_GLSL = 'const vec3 light = normalize(vec3(0.42, 0.8, 0.5));';

const VERTEX = /* glsl */ `
  ${LIGHT_GLSL}
  uniform highp sampler2D poses;
  uniform int rowLength;
  attribute vec4 paint;
  attribute vec4 joints;
  varying vec3 vWorld;
  varying vec3 vNormal;
  varying vec3 vColor;

  vec4 own(int index) {
    int texel = gl_InstanceID * rowLength + index;
    return texelFetch(poses, ivec2(texel % ${TEXTURE_WIDTH}, texel / ${TEXTURE_WIDTH}), 0);
  }

  // Its columns are the rows of the joint's matrix.
  mat3x4 jointAt(float joint) {
    int first = 1 + 3 * int(joint + 0.5);
    return mat3x4(own(first), own(first + 1), own(first + 2));
  }

  #ifdef WEIGHTED
    attribute vec4 weights;
  #endif

  void main() {
    #ifdef WEIGHTED
      mat3x4 rows = weights.x * jointAt(joints.x) + weights.y * jointAt(joints.y) +
                    weights.z * jointAt(joints.z) + weights.w * jointAt(joints.w);
    #else
      mat3x4 rows = jointAt(joints.x);
    #endif
    vWorld = vec4(position, 1.0) * rows;

    // Cofactors, which suit uneven scales and turn over with a mirror, as the winding does.
    mat3 m = mat3(rows);
    vNormal = normalize(normal * mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])));

    vec4 actor = own(0);
    vColor = paint.rgb * mix(vec3(1.0), actor.rgb, paint.a);
    #ifdef SHADOW
      vWorld = vec3(vWorld.xz - light.xz / light.y * max(vWorld.y, 0.0), 0.0).xzy;
    #endif
    #ifdef GARMENT
      if ((int(actor.a) >> GARMENT & 1) == 0) vWorld = vec3(0.0);
    #endif
    gl_Position = projectionMatrix * viewMatrix * vec4(vWorld, 1.0);
    gl_PointSize = clamp(30.0 / gl_Position.w, 1.0, 5.0);
  }
`;

const FRAGMENT = /* glsl */ `
  ${LIGHT_GLSL}
  ${HAZE_GLSL}
  uniform float brightness;
  varying vec3 vWorld;
  varying vec3 vNormal;
  varying vec3 vColor;

  void main() {
    #if defined(SHADOW)
      gl_FragColor = vec4(0.0, 0.0, 0.0, 0.3 * clearness(vWorld));
    #elif defined(WIRE)
      // Far ones would be a tangle.
      gl_FragColor = vec4(vColor, pow(clearness(vWorld), 10.0));
    #else
      vec3 normal = normalize(gl_FrontFacing ? vNormal : -vNormal);
      vec3 toEye = normalize(cameraPosition - vWorld);
      vec3 around = mix(vec3(0.09, 0.1, 0.14), vec3(0.26, 0.3, 0.38), 0.5 + 0.5 * normal.y);
      vec3 sun = vec3(0.78, 0.72, 0.62) * max(dot(normal, light), 0.0);
      float fill = 0.22 * max(dot(normal, toEye), 0.0);
      float edge = 1.0 - min(abs(dot(normal, toEye)), 1.0);
      float rim = 0.3 * edge * edge * edge;
      vec3 color = brightness * vColor * (around + sun + fill + rim);
      gl_FragColor = vec4(hazed(color, vWorld), 1.0);
    #endif
    #include <colorspace_fragment>
  }
`;

export type Uniforms = Record<string, IUniform>;

export function litMaterial(uniforms: Uniforms, shading: Shading): ShaderMaterial {
  const material = skinned(uniforms, shading, {});
  if (shading.open) material.side = DoubleSide;
  return material;
}

/** Flattens it onto the ground. The stencil darkens each pixel only once. */
export function shadowMaterial(uniforms: Uniforms, shading: Shading): ShaderMaterial {
  const material = skinned(uniforms, shading, { SHADOW: 1 });
  material.setValues({
    transparent: true,
    depthWrite: false,
    stencilWrite: true,
    stencilRef: 1,
    stencilFunc: NotEqualStencilFunc,
    stencilZPass: ReplaceStencilOp,
  });
  if (shading.open) material.side = DoubleSide;
  return material;
}

/** For lines and points, which show through bodies. */
export function wireMaterial(uniforms: Uniforms): ShaderMaterial {
  const material = skinned(uniforms, {}, { WIRE: 1 });
  material.setValues({ transparent: true, depthTest: false });
  return material;
}

function skinned(
  uniforms: Uniforms,
  { weighted, garment }: Shading,
  defines: Record<string, number>,
): ShaderMaterial {
  return new ShaderMaterial({
    vertexShader: VERTEX,
    fragmentShader: FRAGMENT,
    uniforms: { ...uniforms, ...hazeUniforms },
    defines: {
      ...defines,
      ...(weighted && { WEIGHTED: 1 }),
      ...(garment !== undefined && { GARMENT: garment }),
    },
  });
}
