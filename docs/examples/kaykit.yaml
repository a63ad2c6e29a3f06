# The knight of the KayKit Adventurers Character Pack, by Kay Lousberg, under CC0.
# Get Knight.glb from the folder addons/kaykit_character_pack_adventures/Characters/gltf of
# https://github.com/KayKit-Game-Assets/KayKit-Character-Pack-Adventures-1.0, and put it beside
# this file.
#
# The game moves the actor, except in a dodge, so spawn it with root motion reported or applied.
# The knight faces +Z, and its left is +X.
version: 1

skeleton: Knight.glb

# The run bobs its root joint. That belongs in the pose, so only the dodges have root motion.
root_motion: none

# Only the clips named here are loaded. They have 30 frames a second.
clips:
  idle: Idle
  walk:
    clip: Walking_A
    markers: [{at: frame 0, payload: footstep_left}, {at: frame 16, payload: footstep_right}]
  walk_back:
    clip: Walking_Backwards
    markers: [{at: frame 2, payload: footstep_right}, {at: frame 18, payload: footstep_left}]
  run:
    clip: Running_A
    markers: &run_steps
      [{at: frame 4, payload: footstep_left}, {at: frame 16, payload: footstep_right}]
  run_left: {clip: Running_Strafe_Left, markers: *run_steps}
  run_right: {clip: Running_Strafe_Right, markers: *run_steps}
  jump_start:
    clip: Jump_Start
    markers: [{at: frame 9, payload: take_off}]  # The game launches the actor on this.
  jump_air: Jump_Idle
  # The game says when it has landed, so the end of the fall is cut off.
  jump_land: {clip: Jump_Land, trim: {from: frame 4}}
  slice:
    clip: 1H_Melee_Attack_Slice_Diagonal
    windows: [{from: frame 11, to: frame 14, payload: hit}]  # The blade sweeps across the front.
  chop:
    clip: 1H_Melee_Attack_Chop
    windows: [{from: frame 16, to: frame 19, payload: hit}]
  dodge_back: &dodge
    clip: Dodge_Backward
    root_motion: root
    windows: [{to: frame 8, payload: invulnerable}]
  dodge_forward: {<<: *dodge, clip: Dodge_Forward}
  dodge_left: {<<: *dodge, clip: Dodge_Left}
  dodge_right: {<<: *dodge, clip: Dodge_Right}
  # It starts at rest, so its difference from its start is the flinch alone.
  flinch: {clip: Hit_A, additive: {at: frame 0}}
  block: Blocking
  death: Death_A

parameters:
  velocity_x: float  # Metres a second, in the actor's own frame.
  velocity_z: float
  blocking: bool
  grounded: {type: bool, initial: true}
  dead: bool
  # With a lifetime, a press that comes a little early is not lost.
  jump: {type: trigger, lifetime: 0.15}
  attack: {type: trigger, lifetime: 0.3}
  dodge: {type: trigger, lifetime: 0.2}
  hurt: trigger

blend_spaces:
  # Each gait sits at the velocity with which it leaves its planted foot behind. The strafes run 60
  # degrees off ahead, and a velocity outside the samples' hull plays as the nearest inside it.
  locomotion:
    parameters: [velocity_x, velocity_z]
    smoothing: 0.12
    sync: [footstep_left, footstep_right]  # The gaits put the same foot down together.
    samples:
      - {clip: idle, at: [0, 0]}
      - {clip: walk, at: [0, 0.75]}
      - {clip: walk_back, at: [0, -0.75]}
      - {clip: run, at: [0, 4.5]}
      - {clip: run_left, at: [3.9, 2.25]}
      - {clip: run_right, at: [-3.9, 2.25]}

machines:
  main:
    states:
      move: {blend_space: locomotion}
      jump: {machine: jump}
      attack: {machine: combo}
      dodge: {machine: dodges}
      dead: {clip: death, loop: once}  # It holds its last frame.
    transitions:
      - {from: any, to: dead, when: dead, priority: 1}
      - {from: dead, to: move, when: not dead, duration: 0.5, curve: smooth}
      # Of two that are ready, the first in the file fires: a jump, before a fall off a ledge.
      - {from: [move, jump/land], to: jump/start, when: jump, duration: 0.1}
      - {from: [move, jump/land], to: jump/air, when: not grounded, duration: 0.2}
      # An exit time is a fraction of the clip. A runner cuts the landing short.
      - {from: jump/land, to: move, when: velocity_z > 0.5, exit_time: 0.2, duration: 0.2}
      - {from: jump/land, to: move, exit_time: 0.7}
      # Inertializing starts the attack at full weight, and lets the old pose die away in it.
      - {from: move, to: attack, when: [attack, not blocking], duration: 0.25, blend: inertialize}
      - {from: attack, to: move, exit_time: 0.8, duration: 0.2, curve: smooth}
      # One trigger, and the velocity picks the way. A dodge can cancel an attack.
      - {from: [move, attack], to: dodge/left, when: [dodge, velocity_x > 0.5], duration: 0.08}
      - {from: [move, attack], to: dodge/right, when: [dodge, velocity_x < -0.5], duration: 0.08}
      - {from: [move, attack], to: dodge/forward, when: [dodge, velocity_z > 0.5], duration: 0.08}
      - {from: [move, attack], to: dodge/back, when: dodge, duration: 0.08}
      - {from: dodge, to: move, exit_time: end, duration: 0.25, curve: smooth}

  # Nested in main, where its states are jump/start, jump/air and jump/land.
  jump:
    states:
      start: {clip: jump_start, loop: once}
      air: jump_air
      land: {clip: jump_land, loop: once}
    transitions:
      - {from: start, to: air, exit_time: 0.8, duration: 0.1}
      - {from: air, to: land, when: grounded, duration: 0.08}

  # A second press chains the chop, once the slice has struck.
  combo:
    states:
      slice: {clip: slice, loop: once}
      chop: {clip: chop, loop: once, speed: 1.3}
    transitions:
      - {from: slice, to: chop, when: attack, exit_time: 0.5, duration: 0.2, curve: smooth}

  dodges:
    states:
      back: {clip: dodge_back, loop: once}
      forward: {clip: dodge_forward, loop: once}
      left: {clip: dodge_left, loop: once}
      right: {clip: dodge_right, loop: once}

  shield:
    states:
      lowered:  # It plays nothing, so the base shows.
      raised: block
    transitions:
      - {from: lowered, to: raised, when: [blocking, not dead], curve: smooth}
      - {from: raised, to: lowered, when: not blocking, duration: 0.25, curve: smooth}
      - {from: raised, to: lowered, when: dead}

  reactions:
    states:
      calm:
      flinch: {clip: flinch, loop: once}
    transitions:
      # With restart, a second blow starts the flinch again.
      - {from: any, to: flinch, when: [hurt, not dead], restart: true, duration: 0.05}
      - {from: flinch, to: calm, exit_time: end}

base: {machine: main}

# A joint's weight holds for everything below it.
masks:
  upper_body: spine

# From the bottom up.
layers:
  shield: {mask: upper_body, machine: shield}
  reaction: {mode: additive, machine: reactions}  # Added on top, it works over any motion.

# The rig has a joint for each grip. A blade runs along +Y.
sockets:
  weapon: {joint: handslot.r}
  shield: {joint: handslot.l}

# Fitted hitboxes follow the bones, and this knight's helmet and armour are far larger than those.
hitboxes:
  head: {joint: head, at: [0, 0.52, 0.05], radius: 0.62, tags: head}
  body: {joint: spine, to: chest, radius: 0.38, tags: torso}
  upperarm_l: {joint: upperarm.l, to: lowerarm.l, radius: 0.15, tags: [arm, left]}
  lowerarm_l: {joint: lowerarm.l, to: hand.l, radius: 0.14, tags: [arm, left]}
  upperarm_r: {joint: upperarm.r, to: lowerarm.r, radius: 0.15, tags: [arm, right]}
  lowerarm_r: {joint: lowerarm.r, to: hand.r, radius: 0.14, tags: [arm, right]}
  thigh_l: {joint: upperleg.l, to: lowerleg.l, radius: 0.13, tags: [leg, left]}
  shin_l: {joint: lowerleg.l, to: foot.l, radius: 0.14, tags: [leg, left]}
  thigh_r: {joint: upperleg.r, to: lowerleg.r, radius: 0.13, tags: [leg, right]}
  shin_r: {joint: lowerleg.r, to: foot.r, radius: 0.14, tags: [leg, right]}

# They do nothing until the game gives them a target: where the ankle is to be.
ik_chains:
  foot_l: [upperleg.l, lowerleg.l, foot.l]
  foot_r: [upperleg.r, lowerleg.r, foot.r]
