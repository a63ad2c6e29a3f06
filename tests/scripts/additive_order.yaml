# An additive rotation is multiplied on the right. On the left it would leave the child at -X.
version: 1
assets:
  rig:
    joints:
      arm:
      child: {parent: arm, position: [0, 1, 0]}
    clips:
      base: {tracks: {arm.rotation: {0: {roll: 90}}}}
      lean: {additive: true, tracks: {arm.rotation: {0: {pitch: 90}}}}
ticks:
  0:
    - spawn: rig
    - play: base
  1:
    - expect: {model: {child: [-1, 0, 0]}}
    - play: lean
  2:
    - expect: {model: {child: [0, 0, 1]}}
