posed_test(asset
  SOURCES bake_test.cc binding_test.cc clip_test.cc skeleton_test.cc timeline_test.cc value_test.cc
          basis_test.cc trim_test.cc clip_edit_test.cc
  LIBRARIES posed::test_rigs posed::format)
