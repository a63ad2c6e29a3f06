# The mannequin's graph. A game sets these parameters, and the rest follows from them.
# The mannequin faces +Z, and its left is +X.
version: 1

parameters:
  velocity_x: float  # Metres a second, in the actor's own frame.
  velocity_z: float
  aim_yaw: float     # Degrees towards +X.
  aim_pitch: float   # Degrees up.
  jump: trigger
  attack: {type: trigger, lifetime: 0.2}  # A press just before it can attack is not lost.
  wave: trigger

# A joint's weight holds for everything below it.
masks:
  upper_body: spine
  right_arm: shoulder_r

blend_spaces:
  # Each clip sits at the velocity of its root.
  locomotion:
    parameters: [velocity_x, velocity_z]
    smoothing: 0.12
    sync: [footstep_left, footstep_right]  # The clips put the same foot down together.
    samples:
      - {clip: idle, at: [0, 0]}
      - {clip: walk, at: [0, 1.4]}
      - {clip: run, at: [0, 3.8]}
      - {clip: walk_back, at: [0, -1]}
      - {clip: step_left, at: [0.6, 0]}
      - {clip: step_right, at: [-0.6, 0]}

  # Single poses. Values are clamped to the samples' hull, so the diagonals need the corners.
  aim:
    parameters: [aim_yaw, aim_pitch]
    smoothing: 0.05
    samples:
      - {clip: aim_level, at: [0, 0]}
      - {clip: aim_up, at: [0, 40]}
      - {clip: aim_down, at: [0, -40]}
      - {clip: aim_left, at: [60, 0]}
      - {clip: aim_right, at: [-60, 0]}
      - {clip: aim_up_left, at: [60, 40]}
      - {clip: aim_up_right, at: [-60, 40]}
      - {clip: aim_down_left, at: [60, -40]}
      - {clip: aim_down_right, at: [-60, -40]}

# For StartMatching. Turns to the right are the mirror images of those to the left.
motion_sets:
  locomotion:
    clips:
      - {clip: idle, mirror: false, tags: stand}
      - {clip: stand_turn, tags: stand}
      - {clip: walk, mirror: false, tags: walk}
      - {clip: walk_easy, mirror: false, tags: walk}
      - {clip: walk_slow, mirror: false, tags: walk}
      - {clip: walk_back, mirror: false, tags: walk}
      - {clip: "walk_st*", tags: walk}
      - {clip: "walk_turn*", tags: walk}
      - {clip: "step_*", mirror: false, tags: [walk, sideways]}
      - {clip: run, mirror: false, tags: run}
      - {clip: run_easy, mirror: false, tags: run}
      - {clip: "run_st*", tags: run}
      - {clip: "run_turn*", tags: run}
    steering: {pace: 0.25}  # So that the five gaits between them cover every speed.
    mirror:
      joints: {"*_l": "*_r"}
      words: {footstep_left: footstep_right}
    feet:
      left: {joints: [foot_l, toe_l], chain: foot_l}
      right: {joints: [foot_r, toe_r], chain: foot_r}

machines:
  main:
    default: move
    entries: {spawn: move}
    states:
      move: {blend_space: locomotion}
      jump: {clip: jump, loop: once}
      attack: {clip: attack, loop: once}  # The clip has a window, "hit".
    transitions:
      - {from: move, to: jump, when: jump, duration: 0.2, curve: smooth}
      # Inertializing starts the attack at full weight, and lets the old pose die away in it.
      - {from: move, to: attack, when: attack, duration: 0.3, blend: inertialize}
      # An exit time is a fraction of the clip. These fades are over as the clips end.
      - {from: [jump, attack], to: move, exit_time: 0.82, duration: 0.25, curve: smooth}

  gestures:
    default: none
    states:
      none:  # It plays nothing, so the base shows.
      wave: {clip: wave, loop: once}
    transitions:
      - {from: none, to: wave, when: wave, duration: 0.3, curve: smooth}
      - {from: wave, to: none, exit_time: 0.8, duration: 0.45, curve: smooth}

base: {machine: main}

# From the bottom up.
layers:
  gesture: {mask: right_arm, machine: gestures}
  # It adds how each pose differs from the level one, so it works over any motion.
  aim: {mode: additive, reference: aim_level, mask: upper_body, blend_space: aim}

sockets:
  weapon: {joint: hand_r, translation: [0, -0.08, 0]}  # In the palm.

# They do nothing until the game gives them a target.
ik_chains:
  foot_l: [thigh_l, shin_l, foot_l]
  foot_r: [thigh_r, shin_r, foot_r]

# What shots can hit: a capsule has `to`, a box has `size`, and a sphere has neither.
hitboxes:
  head: {joint: head, at: [0, 0.08, 0.01], radius: 0.11, tags: head}
  neck: {joint: neck, to: head, radius: 0.05, tags: neck}
  chest: {joint: chest, at: [0, 0.08, 0], size: [0.34, 0.26, 0.22], tags: torso}
  belly: {joint: spine, to: [0, 0.1, 0], radius: 0.13, tags: torso}
  hips: {joint: hips, from: [-0.05, -0.02, 0], to: [0.05, -0.02, 0], radius: 0.12, tags: torso}
  upper_arm_l: {joint: upper_arm_l, to: forearm_l, radius: 0.055, tags: [arm, left]}
  forearm_l: {joint: forearm_l, to: hand_l, radius: 0.045, tags: [arm, left]}
  hand_l: {joint: hand_l, to: fingers_l, radius: 0.045, tags: [arm, hand, left]}
  thigh_l: {joint: thigh_l, to: shin_l, radius: 0.08, tags: [leg, left]}
  shin_l: {joint: shin_l, to: foot_l, radius: 0.06, tags: [leg, left]}
  foot_l: {joint: foot_l, at: [0, -0.04, 0.07], size: [0.1, 0.08, 0.27], tags: [leg, foot, left]}
  upper_arm_r: {joint: upper_arm_r, to: forearm_r, radius: 0.055, tags: [arm, right]}
  forearm_r: {joint: forearm_r, to: hand_r, radius: 0.045, tags: [arm, right]}
  hand_r: {joint: hand_r, to: fingers_r, radius: 0.045, tags: [arm, hand, right]}
  thigh_r: {joint: thigh_r, to: shin_r, radius: 0.08, tags: [leg, right]}
  shin_r: {joint: shin_r, to: foot_r, radius: 0.06, tags: [leg, right]}
  foot_r: {joint: foot_r, at: [0, -0.04, 0.07], size: [0.1, 0.08, 0.27], tags: [leg, foot, right]}

# What the cape stays out of. An end is a point in the joint's space, or another joint.
colliders:
  torso: {joint: spine, from: [0, -0.15, 0], to: [0, 0.25, 0], radius: 0.13}
  thigh_l: {joint: thigh_l, to: shin_l, radius: 0.09}
  thigh_r: {joint: thigh_r, to: shin_r, radius: 0.09}
  shin_l: {joint: shin_l, to: foot_l, radius: 0.07}
  shin_r: {joint: shin_r, to: foot_r, radius: 0.07}

garments:
  cape:
    chains: [cape_l_0, cape_m_0, cape_r_0]  # Side by side, they make a sheet.
    stiffness: 0.02
    damping: 0.05
    drag: 2.5
    thickness: 0.03
    # Cloth needs a pose on every tick, watched or not, so a crowd leaves it off.
    active: false
