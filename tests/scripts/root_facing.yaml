# Which way a clip faces does not matter: a root that walks the way it faces takes the actor ahead.
version: 1
assets:
  rig:
    joints: {root: }
    clips:
      eastward:
        loop: once
        tracks:
          root.position: {0: [0, 0, 0], 1: [1, 0, 0]}
          root.rotation: {0: {yaw: 90}}
ticks:
  0:
    - spawn: {asset: rig, root_motion: applied}
    - play: eastward
  60..90:
    - expect:
        position: [0, 0, 1]
        yaw: 0
        world: {root: {position: [0, 0, 1], yaw: 0}}
