# A graph written in the script, and the short forms of the commands that drive it.
version: 1
tick_rate: 10
assets:
  rig:
    joints:
      root:
      elbow: {parent: root, position: [0, 1, 0]}
      hand: {parent: elbow, position: [0, 1, 0]}
    clips:
      near: {tracks: {root.position: {0: [0, 0, 0], 1: [0, 0, 0]}}}
      far: {tracks: {root.position: {0: [0, 0, 2], 1: [0, 0, 2]}}}
      rise: {tracks: {root.position: {0: [0, 0, 0], 1: [0, 1, 0]}}}
    graph:
      parameters: {speed: float, grounded: bool, jump: trigger}
      blend_spaces:
        gait: {parameters: speed, samples: [{clip: near, at: 0}, {clip: far, at: 2}]}
      machines:
        main:
          states:
            move: {blend_space: gait}
            air: rise
          transitions:
            - {from: move, to: air, when: [jump, grounded, speed > 1], duration: 0}
      base: {machine: main}
ticks:
  0:
    - spawn: rig
    - set_parameter: {speed: 1.5}
    - set_parameter: {grounded: true}
    - add_ik_chain: [root, elbow, hand]
      as: arm
  1:
    - expect:
        model: {root: [0, 0, 1.5]}
        state: {parameters: [{speed: 1.5}, {grounded: true}, {jump: false}]}
    - trigger: jump
  2:
    - expect:
        events: [{kind: state_left, state: move}, {kind: state_entered, state: air}]
    - set_ik: {handle: arm, target: [1, 0.2, 0]}
  3:
    - expect:
        model: {root: [0, 0.2, 0], hand: [1, 0.2, 0]}
        state: {ik_chains: [{handle: arm, animated_end: [0, 2.2, 0]}]}
    - play_one_shot: far
    - play_one_shot: near
      declined: true
