# A looped clip of one key holds that key's pose, and goes nowhere.
version: 1
assets:
  rig:
    joints:
      root:
      arm: {parent: root}
    clips:
      still:
        tracks:
          root.position: {0: [0, 0, 0]}
          arm.position: {0: [1, 2, 3]}
          arm.rotation: {0: {roll: 40}}
ticks:
  0:
    - spawn: {asset: rig, root_motion: applied}
    - play: {clip: still, loop: repeat}
  1..100:
    - expect:
        model: {arm: {position: [1, 2, 3], rotation: {roll: 40}, scale: [1, 1, 1]}}
        position: [0, 0, 0]
        yaw: 0
        state: {root_motion: {total: {translation: [0, 0, 0], yaw: 0}}}
        events: []
