# A window whose clip is cut closes once, as interrupted.
version: 1
assets:
  rig:
    joints: {root: }
    clips:
      attack: {duration: 1, events: {time: 0.4, end: 0.95, payload: hit}}
ticks:
  0:
    - spawn: rig
    - play: attack
      as: swing
  24: {expect: {events: [{kind: window_opened, payload: hit, handle: swing}]}}
  36:
    - expect: {state: {open_windows: [{payload: hit, handle: swing}]}}
    - stop: swing
  37:
    - expect:
        events: [{kind: window_closed, payload: hit, interrupted: true, time: 0.6}]
        state: {open_windows: []}
  120: {expect: {so_far: {count: 2}}}
