# Of two synchronized loops only the heavier fires. A cycle takes 0.7 * 1 + 0.3 * 0.5 = 0.85 s, or
# 51 ticks, and the footstep is halfway through.
version: 1
assets:
  rig:
    joints: {root: }
    clips:
      walk: {duration: 1, events: {time: 0.5, payload: footstep}}
      run: {duration: 0.5, events: {time: 0.25, payload: footstep}}
ticks:
  0:
    - spawn: rig
    - set_mixer: {synchronized: true}
    - play: {clip: run, weight: 0.3}
    - play: {clip: walk, weight: 0.7}
  26: {expect: {events: [{payload: footstep, clip: walk, weight: 0.7}]}}
  77: {expect: {events: [{payload: footstep, clip: walk, weight: 0.7}]}}
  510:
    - expect:
        so_far:
          - {payload: footstep, count: 10}
          - {payload: footstep, weight: 0.7, count: 10}
