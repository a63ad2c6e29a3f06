# A cycle that goes 1 m ahead and turns a quarter walks a square, however time is cut into steps.
version: 1
assets:
  rig:
    joints: {root: }
    clips:
      corner:
        tracks:
          root.position: {0: [0, 0, 0], 1: [0, 0, 1]}
          root.rotation: {0: {yaw: 0}, 1: {yaw: 90}}
ticks:
  0:
    - {actor: 1, spawn: &walker {asset: rig, root_motion: applied}}
    - {actor: 2, spawn: *walker}
    - {actor: 3, spawn: *walker}
    - {actor: 1, play: {clip: corner, speed: 120}}  # Two cycles a tick.
    - {actor: 2, play: {clip: corner, speed: 24}}   # Steps of 0.4, which straddle the wraps.
    - {actor: 3, play: corner}
  1: {actor: 1, expect: &two {position: [1, 0, 1], yaw: 180}}
  2: {actor: 1, expect: &four {position: [0, 0, 0], yaw: 0, state: {root_motion: {total: {yaw: 360}}}}}
  5: {actor: 2, expect: *two}
  10: {actor: 2, expect: *four}
  120: {actor: 3, expect: *two}
  240: {actor: 3, expect: *four}
