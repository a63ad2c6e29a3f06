# Compiler and linker settings for every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Most of a file's time goes on its headers, so a target's files are compiled a dozen at a time.
option(CMAKE_UNITY_BUILD "Compile files in batches. Editors' language servers want this off." ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
# In a batch, g++ takes each file for a header.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

# Some libraries ask for it, and a precompiled header must agree with all that use it.
add_compile_options(-pthread)

# Poses must be the same bit for bit on every machine, so a multiply and an add are never fused.
add_compile_options(-ffp-contract=off -fno-math-errno)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# Under clang, libstdc++ 12's own stable_sort trips this. g++ reports any real use.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
if(POSED_WERROR)
  add_compile_options(-Werror)
endif()

if(POSED_SANITIZE)
  add_compile_options(-fsanitize=${POSED_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${POSED_SANITIZE})
  add_compile_definitions(POSED_SANITIZED)
endif()

# No path of the checkout gets into a program.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Relative paths let every checkout on a machine share one cache. Precompiled headers need the
  # sloppiness, and going by the files that were read, never by preprocessed text, makes it safe.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
          CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_DEPEND=1 ${CCACHE})
endif()

find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
