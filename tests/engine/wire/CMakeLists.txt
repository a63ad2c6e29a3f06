posed_test(wire
  SOURCES bits_test.cc bound_test.cc pose_link.cc size_test.cc stream_damage_test.cc stream_test.cc
          worked_example_test.cc
  LIBRARIES posed::gait_crowd posed::pose_error posed::test_rigs posed::format)

# Every sanitizer replaces operator new.
if(NOT POSED_SANITIZE)
  posed_test(wire_allocation
    SOURCES allocation_test.cc
    LIBRARIES posed::allocations posed::gait_crowd posed::demo)
endif()

posed_test(recipe
  SOURCES pack_test.cc recipe_codec_test.cc recipe_damage_test.cc recipe_link.cc
          recipe_world_test.cc
  LIBRARIES posed::wire posed::test_rigs posed::demo posed::format)
