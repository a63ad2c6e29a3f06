# Markers at the ends of a loop, playing backwards, pausing, seeking, and a weight of zero.
version: 1
tick_rate: 10
assets:
  rig:
    joints: {root: }
    clips:
      cycle:
        events:
          - {time: 0, payload: start}
          - {time: 0.3, payload: a}
          - {time: 0.3, payload: b}
          - {time: 0.5, end: 0.8, payload: hit}
          - {time: 1, payload: end}
ticks:
  0:
    - {actor: 1, spawn: rig}
    - {actor: 2, spawn: rig}
    - {actor: 3, spawn: rig}
    - {actor: 4, spawn: rig}
    - {actor: 1, play: cycle}
    - {actor: 2, play: {clip: cycle, speed: -1, loop: once}}
    - {actor: 3, play: cycle, as: it}
    - {actor: 4, play: {clip: cycle, weight: 0}}

  # Actor 1 plays forwards.
  1..1: {expect: {events: [start]}}
  3..3: {expect: {events: [a, b]}}
  10..10: {expect: {events: [end, {kind: looped}]}}
  11: {expect: {events: [start]}}

  # Actor 2 plays the mirror image.
  1: {actor: 2, expect: {events: [end]}}
  2: {actor: 2, expect: {events: [{kind: window_opened}]}}
  5: {actor: 2, expect: {events: [{kind: window_closed, interrupted: false}]}}
  7: {actor: 2, expect: {events: [b, a]}}
  10: {actor: 2, expect: {events: [start, {kind: finished}]}}

  # Actor 3 pauses on a marker, and then seeks into the window and out of it.
  3: {actor: 3, set_playback: {handle: it, speed: 0}}
  4..12: {actor: 3, expect: {events: []}}
  12: {actor: 3, set_playback: {handle: it, time: 0.6}}
  13:
    - {actor: 3, expect: {events: [{kind: window_opened}]}}
    - {actor: 3, set_playback: {handle: it, time: 0.1}}
  14: {actor: 3, expect: {events: [{kind: window_closed, interrupted: true}]}}

  20: {actor: 4, expect: {so_far: {count: 0}}}
