# Only the clips that drive a joint count for it, so an arm's clip and a leg's both play in full.
version: 1
assets:
  rig:
    joints:
      root:
      arm: {parent: root}
      leg: {parent: root}
    clips:
      wave: {tracks: {arm.rotation: {0: {roll: 0}, 1: {roll: 80}}}}
      kick: {tracks: {leg.rotation: {0: {pitch: 0}, 1: {pitch: 60}}}}
ticks:
  0:
    - spawn: rig
    - play: wave
    - play: kick
  30: {expect: {local: {arm: {rotation: {roll: 40}}, leg: {rotation: {pitch: 30}}}}}
  60: {expect: {local: {arm: {rotation: {roll: 80}}, leg: {rotation: {pitch: 60}}}}}
