posed_library(world
  SOURCES actor.cc actor_property.cc batch_log.cc cloth.cc cloth_joints.cc cloth_mount.cc
          foot_locks.cc frame.cc outfit.cc pending_batches.cc placement.cc posture.cc readings.cc
          world.cc archive.cc contact.cc explain.cc history.cc hit_tests.cc keepsakes.cc
          packed_recipe.cc query.cc rewind.cc sweep.cc
  PUBLIC posed::graph
  PRIVATE TBB::tbb)
