# A clip that plays once fires the marker on its end once, on the tick that reaches it.
version: 1
assets:
  rig:
    joints: {root: }
    clips:
      # 0.3 as a file's float holds it, which is a little over 18/60.
      short: {events: {time: 0.30000001192092896, payload: end}}
      middle: {events: {time: 0.7, payload: end}}
      long: {events: {time: 1, payload: end}}
ticks:
  0:
    - spawn: rig
    - play: {clip: short, loop: once}
    - play: {clip: middle, loop: once}
    - play: {clip: long, loop: once}
  18:
    - expect: {events: [{payload: end, clip: short}, {kind: finished, clip: short}]}
  42:
    - expect: {events: [{payload: end, clip: middle}, {kind: finished, clip: middle}]}
  60:
    - expect: {events: [{payload: end, clip: long}, {kind: finished, clip: long}]}
  600:
    - expect:
        so_far:
          - {kind: marker, count: 3}
          - {kind: finished, count: 3}
          - {count: 6}
