# The events of one_long_step.yaml, in 180 steps.
version: 1
assets:
  rig:
    joints: {root: }
    clips:
      cycle: {duration: 1, events: {time: 0.25, payload: step}}
ticks:
  0:
    - spawn: rig
    - play: cycle
  15: {expect: {events: [step]}}
  60: {expect: {events: [{kind: looped}]}}
  75: {expect: {events: [step]}}
  120: {expect: {events: [{kind: looped}]}}
  135: {expect: {events: [step]}}
  180:
    - expect:
        events: [{kind: looped}]
        so_far: {count: 6}
