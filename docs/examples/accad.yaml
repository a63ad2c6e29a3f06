# Motion matching on the "Male 1" takes of the Open Motion Project, by ACCAD at The Ohio State
# University, under CC BY 3.0. Get Male1_bvh.zip from
# https://accad.osu.edu/research/motion-lab/mocap-system-and-data, and unpack it beside this file.
version: 1

skeleton:
  file: Male1_A1_Stand.bvh
  scale: 0.01  # Centimetres.
  # With every angle at zero these joints are no body, so the rest pose comes from the take.
  rest: frame 0
  facing: {left: LeftUpLeg, right: RightUpLeg}

# Over half a stride, so that the sway of the hips stays in the pose.
root_motion: {project: Hips, smoothing: 0.5}

clip_files:
  - {file: "Male1_*.bvh", name: "{file}"}

ik_chains:
  leg_l: [LeftUpLeg, LeftLeg, LeftFoot]
  leg_r: [RightUpLeg, RightLeg, RightFoot]

motion_sets:
  locomotion:
    # The takes with boxes, hops and crouches are left out, or a walker would drift into them.
    clips:
      - {clip: Male1_A1_Stand, trim: {from: 0.5, to: 4.5}, loop: true, tags: stand}  # Then he leaves.
      - {clip: "Male1_B?_*", tags: walk}
      - {clip: "Male1_B1?_WalkTurn*", tags: walk}
      - {clip: Male1_B16_WalkTrunChange, tags: walk}
      - {clip: "Male1_B2?_SideStep*", tags: [walk, sideways]}
      - {clip: "Male1_C0*", tags: run}
      - {clip: "Male1_C1?_Run*Turn*", tags: run}
      - {clip: Male1_C10_RunBackStopRunForward, tags: run}
      - {clip: "Male1_C2?_QuickSideStep*", tags: [run, sideways]}
    mirror:
      joints: {Left*: Right*}
    feet:
      left: {joints: [LeftFoot, LeftToeBase], chain: leg_l}
      right: {joints: [RightFoot, RightToeBase], chain: leg_r}

base: {motion_set: locomotion}
