posed_library(world
  SOURCES actor.cc actor_property.cc batch_log.cc cloth.cc cloth_joints.cc cloth_mount.cc
          foot_locks.cc frame.cc outfit.cc pending_batches.cc placement.cc posture.cc readings.cc world.cc
  PUBLIC posed::graph
  PRIVATE TBB::tbb)
