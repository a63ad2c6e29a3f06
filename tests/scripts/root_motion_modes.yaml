# Off leaves root motion in the pose, reported takes it out, and applied also moves the actor.
version: 1
assets:
  rig:
    joints: {root: }
    clips:
      walk: {tracks: {root.position: {0: [0, 0, 0], 1: [0, 0, 3]}}}
ticks:
  0:
    - {actor: 1, spawn: rig}
    - {actor: 2, spawn: {asset: rig, root_motion: reported}}
    - {actor: 3, spawn: {asset: rig, position: [10, 0, 0], yaw: 90, scale: 2}}
    - {actor: 3, set_root_motion: applied}
    - {actor: 1, play: walk}
    - {actor: 2, play: walk}
    - {actor: 3, play: walk}
  20:
    - actor: 1
      expect: {position: [0, 0, 0], model: {root: [0, 0, 1]}}
    - actor: 2
      expect:
        position: [0, 0, 0]
        model: {root: [0, 0, 0]}
        state: {root_motion: {mode: reported, delta: [0, 0, 0.05], total: [0, 0, 1]}}
    - actor: 3
      expect:
        actor: {asset: rig, placement: {scale: 2}}
        position: [12, 0, 0]
        world: {root: {position: [12, 0, 0], yaw: 90, scale: [2, 2, 2]}}
        state: {root_motion: {total: [0, 0, 1]}}
