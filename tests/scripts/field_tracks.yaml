# Commands and clips write fields, and a value stays until something else writes it.
version: 1
tick_rate: 10
assets:
  rig:
    joints:
      root:
      head: {parent: root, curves: [smile, blink]}
    fields:
      stats.health: {type: u32, initial: 100}
      stats.id: u64
      stats.title: string
      head:light.lit: bool
      head:light.power: float
      head:light.tint: color
      head:light.aim: quat
      head:light.size: vec2
    clips:
      glow:
        loop: once
        tracks:
          head.curves: {0: [0, 1], 1: [1, 0]}
          head:light.power: {0: 0, 1: 8}
          stats.health: {interpolation: step, 0: 50, 1: 60}
          stats.title: {0: dim, 0.5: bright}
ticks:
  0:
    - spawn: rig
    - set_field: {field: stats.id, value: 18446744073709551615}
    - set_field: {field: stats.title, value: 12}
    - set_field: {field: "head:light.lit", value: true}
    - set_field: {field: "head:light.tint", value: 0xff8000ff}
    - set_field: {field: "head:light.aim", value: {yaw: 90}}
    - set_field: {node: head, component: light, field: size, value: [2, 0.5]}
    - set_field: {field: stats.health, value: {float_value: 1}}
      error: u32
  1:
    - expect:
        fields:
          stats.health: 100
          stats.id: 18446744073709551615
          stats.title: "12"
          head:light.lit: true
          head:light.tint: 0xff8000ff
          head:light.aim: [0, -0.70711, 0, -0.70711]
          head:light.size: [2, 0.5]
    - play: glow
      as: glow
  4:
    - expect:
        fields: {"head:light.power": 2.4, stats.health: 50, stats.title: dim}
        curves: {smile: 0.3, "head:blink": 0.7}
    - stop: glow
  5:
    - expect:
        fields: {"head:light.power": 2.4}
        curves: {smile: 0}
    - apply_clip: {clip: glow, time: 0.75}
  6:
    - expect:
        fields: {"head:light.power": 6, stats.title: bright}
        curves: {smile: 0.75}
