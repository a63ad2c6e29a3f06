posed_test(recipe
  SOURCES pack_test.cc recipe_codec_test.cc recipe_damage_test.cc recipe_link.cc
          recipe_world_test.cc
  LIBRARIES posed::wire posed::test_rigs posed::demo posed::format)
