posed_library(core
  SOURCES hash.cc math.cc motion.cc placement.cc recycler.cc text.cc time.cc trig.cc wildcard.cc
  PUBLIC fmt::fmt glm::glm tl::expected
  PRIVATE PkgConfig::xxhash)
