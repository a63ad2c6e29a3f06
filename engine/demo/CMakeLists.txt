posed_library(demo
  SOURCES body.cc footwork.cc gait.cc gestures.cc mannequin.cc spline.cc take.cc
  PUBLIC posed::asset)
