# Each file is one test to CTest, such as web.examples. `dev` installs what they need.

file(GLOB files CONFIGURE_DEPENDS *.test.ts)
foreach(file IN LISTS files)
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME web.${name} COMMAND node --import tsx --test --test-reporter=tap ${file}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  # A file in which any case was skipped counts as skipped, unless another failed. They run alone,
  # because a browser that draws without a GPU takes every core.
  set_tests_properties(web.${name} PROPERTIES
    ENVIRONMENT POSED_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
    SKIP_REGULAR_EXPRESSION "# SKIP.*# fail 0.# cancelled 0"
    RUN_SERIAL ON TIMEOUT 1200)
endforeach()
