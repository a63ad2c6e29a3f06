# The graph is compiled in, so that the mannequin needs no files.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS mannequin.yaml)
file(READ mannequin.yaml MANNEQUIN_YAML)
configure_file(mannequin_yaml.h.in mannequin_yaml.h @ONLY)

posed_library(demo
  SOURCES body.cc footwork.cc gait.cc gestures.cc maneuvers.cc mannequin.cc spline.cc take.cc
  PUBLIC posed::asset
  PRIVATE posed::format)
target_include_directories(posed_demo PRIVATE ${PROJECT_BINARY_DIR})
