# One step of 3 s over a loop of 1 s delivers the events of every cycle. many_small_steps.yaml cuts
# the same time into 180.
version: 1
tick_rate: 1
assets:
  rig:
    joints: {root: }
    clips:
      cycle: {duration: 1, events: {time: 0.25, payload: step}}
ticks:
  0:
    - spawn: rig
    - play: {clip: cycle, speed: 3}
  1:
    - expect:
        events: [step, {kind: looped}, step, {kind: looped}, step, {kind: looped}]
