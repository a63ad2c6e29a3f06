# What `cmake --install` puts in a prefix. docs/client-library.md lists it.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS posed posectl)
install(DIRECTORY proto/posed DESTINATION ${CMAKE_INSTALL_DATADIR}/posed/proto)
# The daemon looks for it at this path from its own folder. `dev` bundles it, where there is Node.
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/posed/viewer DESTINATION share/posed OPTIONAL)
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY deploy docs TYPE DOC PATTERN debian EXCLUDE)

# The client's headers need the generated messages, but neither gRPC nor the engine.
install(DIRECTORY client/lib/include/posed TYPE INCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/generated/posed TYPE INCLUDE
        FILES_MATCHING PATTERN *.pb.h PATTERN *.grpc.pb.h EXCLUDE PATTERN bridge.pb.h EXCLUDE)

# A static library brings all that it links, even privately.
foreach(name IN ITEMS client proto proto_grpc wire pose asset core)
  set_target_properties(posed_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS posed_${name} EXPORT posed INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endforeach()
target_compile_features(posed_client INTERFACE cxx_std_20)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/posed)
install(EXPORT posed NAMESPACE posed:: FILE posed-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(posed-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/posed-config.cmake ${PROJECT_BINARY_DIR}/posed-config-version.cmake
        DESTINATION ${package_dir})
