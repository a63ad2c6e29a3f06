posed_library(core
  SOURCES hash.cc math.cc motion.cc recycler.cc text.cc time.cc trig.cc
  PUBLIC fmt::fmt glm::glm tl::expected
  PRIVATE PkgConfig::xxhash)
