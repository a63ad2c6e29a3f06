# Half of Ry(170) and half of Ry(-170) make Ry(180), whichever sign either quaternion has.
version: 1
assets:
  rig:
    joints: {a: , b: , c: , d: }
    clips:
      left:
        tracks:
          a.rotation: {0: [0, 0.9961947, 0, 0.0871557]}
          b.rotation: {0: [0, 0.9961947, 0, 0.0871557]}
          c.rotation: {0: [0, -0.9961947, 0, -0.0871557]}
          d.rotation: {0: [0, -0.9961947, 0, -0.0871557]}
      right:
        tracks:
          a.rotation: {0: [0, -0.9961947, 0, 0.0871557]}
          b.rotation: {0: [0, 0.9961947, 0, -0.0871557]}
          c.rotation: {0: [0, -0.9961947, 0, 0.0871557]}
          d.rotation: {0: [0, 0.9961947, 0, -0.0871557]}
ticks:
  0:
    - spawn: rig
    - play: {clip: left, weight: 0.5}
    - play: {clip: right, weight: 0.5}
  1:
    - expect:
        local: {a: {yaw: 180}, b: {yaw: 180}, c: {yaw: 180}, d: {yaw: 180}}
