# Root motion runs backwards on the odd passes of a ping-pong.
version: 1
assets:
  rig:
    joints: {root: }
    clips:
      metre: {tracks: {root.position: {0: [0, 0, 0], 1: [0, 0, 1]}}}
ticks:
  0:
    - spawn: {asset: rig, root_motion: applied}
    - play: {clip: metre, loop: ping_pong}
  60: {expect: {position: [0, 0, 1]}}
  90: {expect: {position: [0, 0, 0.5]}}
  120: {expect: {position: [0, 0, 0]}}
