# Asking again for a fade that is under way does not restart it.
version: 1
ticks:
  0:
    - spawn: {asset: mannequin, bare: true}
    - play: idle
  0..20:
    - switch_to: {clip: walk, fade: 0.2}
  6:
    - expect:
        state: {mixer: {playbacks: [{clip: idle, weight: 0.5}, {clip: walk, weight: 0.5}]}}
  12..20:
    - expect:
        state: {mixer: {playbacks: [{clip: walk, weight: 1}]}}
        tolerance: 0
