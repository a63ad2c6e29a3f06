# The mannequin of the Universal Animation Library, by Quaternius, under CC0.
# Get AnimationLibrary_Godot_Standard.gltf and its .bin from the folder glTF of
# https://github.com/J-Ponzo/gltf-universal-animation-library, and put them beside this file.
#
# The gaits and the jump play in place, and the game moves the actor. The attack and the roll carry
# it along, so spawn it with root motion reported or applied.
version: 1

skeleton: AnimationLibrary_Godot_Standard.gltf

# Only the clips named here are loaded. They have 24 frames a second.
clips:
  idle: Idle_Loop
  walk:
    clip: Walk_Loop
    markers: [{at: frame 0, payload: footstep_left}, {at: frame 16, payload: footstep_right}]
  jog:
    clip: Jog_Fwd_Loop
    markers: [{at: frame 1, payload: footstep_left}, {at: frame 12, payload: footstep_right}]
  sprint:
    clip: Sprint_Loop
    markers: [{at: frame 1, payload: footstep_left}, {at: frame 10, payload: footstep_right}]
  jump_start:
    clip: Jump_Start
    markers: [{at: frame 2, payload: take_off}]  # The game launches the actor on this.
  jump_air: Jump_Loop
  jump_land: Jump_Land
  attack:
    clip: Sword_Attack_RM
    windows: [{from: frame 9, to: frame 12, payload: hit}]  # The blade sweeps across the front.
  roll:
    clip: Roll_RM
    windows: [{from: frame 2, to: frame 20, payload: invulnerable}]
  # It ends at rest, so its difference from its end is the flinch alone.
  flinch: {clip: Hit_Chest, additive: {at: end}}
  aim_down: Pistol_Aim_Down
  aim_level: Pistol_Aim_Neutral
  aim_up: Pistol_Aim_Up
  death: Death01

parameters:
  speed: float      # Metres a second, forwards.
  aim_pitch: float  # Degrees up.
  aiming: bool
  grounded: {type: bool, initial: true}
  dead: bool
  # With a lifetime, a press that comes a little early is not lost.
  jump: {type: trigger, lifetime: 0.15}
  attack: {type: trigger, lifetime: 0.2}
  roll: {type: trigger, lifetime: 0.2}
  hurt: trigger

blend_spaces:
  # Each gait sits at the speed with which its planted foot moves back.
  locomotion:
    parameters: speed
    smoothing: 0.12
    sync: [footstep_left, footstep_right]  # The gaits put the same foot down together.
    samples:
      - {clip: idle, at: 0}
      - {clip: walk, at: 1.05}
      - {clip: jog, at: 5.9}
      - {clip: sprint, at: 8.9}
  aim:
    parameters: aim_pitch
    smoothing: 0.05
    samples: [{clip: aim_down, at: -90}, {clip: aim_level, at: 0}, {clip: aim_up, at: 90}]

machines:
  main:
    states:
      move: {blend_space: locomotion}
      jump: {machine: jump}
      attack: {clip: attack, loop: once}
      roll: {clip: roll, loop: once}
      dead: {clip: death, loop: once}  # It holds its last frame.
    transitions:
      - {from: any, to: dead, when: dead, priority: 1, duration: 0.2}
      - {from: dead, to: move, when: not dead, duration: 0.5, curve: smooth}
      # Of two that are ready, the first in the file fires: a jump, before a fall off a ledge.
      - {from: [move, jump/land], to: jump/start, when: jump, duration: 0.08}
      - {from: [move, jump/land], to: jump/air, when: not grounded, duration: 0.25}
      # An exit time is a fraction of the clip. A runner cuts the landing short.
      - {from: jump/land, to: move, when: speed > 0.5, exit_time: 0.12, duration: 0.25}
      - {from: jump/land, to: move, exit_time: 0.7, duration: 0.35, curve: smooth}
      # Inertializing starts the attack at full weight, and lets the old pose die away in it.
      - {from: move, to: attack, when: [attack, not aiming], duration: 0.25, blend: inertialize}
      - {from: attack, to: move, exit_time: 0.8, duration: 0.3, curve: smooth}
      # A roll can cancel an attack, which closes the attack's window.
      - {from: [move, attack], to: roll, when: [roll, not aiming], duration: 0.1}
      - {from: roll, to: move, exit_time: 0.75, duration: 0.3, curve: smooth}

  # Nested in main, where its states are jump/start, jump/air and jump/land.
  jump:
    states:
      start: {clip: jump_start, loop: once}
      air: jump_air
      land: {clip: jump_land, loop: once}
    transitions:
      # The exit time gives the game a moment to leave the ground.
      - {from: start, to: land, when: grounded, exit_time: 0.2, duration: 0.1}
      - {from: start, to: air, exit_time: 0.85, duration: 0.2}
      - {from: air, to: land, when: grounded, duration: 0.1}

  pistol:
    states:
      lowered:  # It plays nothing, so the base shows.
      raised: {blend_space: aim}
    transitions:
      - {from: lowered, to: raised, when: [aiming, not dead], duration: 0.2, curve: smooth}
      - {from: raised, to: lowered, when: not aiming, duration: 0.3, curve: smooth}
      - {from: raised, to: lowered, when: dead, duration: 0.2}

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
  upper_body: DEF-spine.001

# From the bottom up.
layers:
  # The arms ride on the base's hips, which swing the aim by up to 20 degrees. For an exact one,
  # read the socket and turn the spine with set_joint_rotation.
  pistol: {mask: upper_body, machine: pistol}
  reaction: {mode: additive, machine: reactions}  # Added on top, it works over any motion.

# In the fists. A blade runs along +Z, and a barrel along +Y.
sockets:
  weapon: {joint: DEF-hand.R, translation: [-0.03, 0.1, 0]}
  off_hand: {joint: DEF-hand.L, translation: [0.03, 0.1, 0]}

# They do nothing until the game gives them a target: where the ankle is to be.
ik_chains:
  foot_l: [DEF-thigh.L, DEF-shin.L, DEF-foot.L]
  foot_r: [DEF-thigh.R, DEF-shin.R, DEF-foot.R]
