# 31 frames at 30 a second loop in 1 s, and a boundary belongs to the earlier pass.
version: 1
assets:
  rig:
    joints: {root: }
    clips:
      slide:
        frame_rate: 30
        tracks: {root.position: {0: [0, 0, 0], 1: [3, 0, 0]}}
ticks:
  0:
    - spawn: rig
    - play: slide
  120:
    - expect:
        state: {mixer: {playbacks: [{position: {passes: 1, frame: 29, fraction: 1, time: 1}}]}}
        model: {root: [3, 0, 0]}
  121:
    - expect:
        state: {mixer: {playbacks: [{position: {passes: 2, frame: 0, fraction: 0.5}}]}}
        model: {root: [0.05, 0, 0]}
