posed_library(world
  SOURCES actor.cc actor_property.cc archive.cc batch_log.cc cloth.cc cloth_joints.cc
          cloth_mount.cc contact.cc explain.cc foot_locks.cc frame.cc history.cc hit_tests.cc
          keepsakes.cc outfit.cc packed_recipe.cc pending_batches.cc placement.cc posture.cc
          query.cc readings.cc rewind.cc sweep.cc world.cc
  PUBLIC posed::graph
  PRIVATE TBB::tbb)
