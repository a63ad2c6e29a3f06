# The Debian package: what `cmake --install` gives, under /usr, and the service.

# Not part of a plain install, which writes nothing outside its prefix.
install(FILES deploy/posed.service DESTINATION lib/systemd/system
        COMPONENT debian EXCLUDE_FROM_ALL)
install(FILES deploy/posed.yaml DESTINATION /etc/posed COMPONENT debian EXCLUDE_FROM_ALL)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} posed ALL /
                                 ${PROJECT_BINARY_DIR} posed debian /)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Posed authors" CACHE STRING "The package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "animation server for games")
set(CPACK_PACKAGE_DESCRIPTION
"Posed runs characters' state machines, motion matching and IK on a fixed tick,
and streams their poses over gRPC. This package has the daemon, posectl, the
browser viewer, the protos and the C++ client library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS procps) # The unit reloads by its `kill`.
# What posed-config.cmake looks for.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libexpected-dev, libfmt-dev, libglm-dev, libgrpc++-dev, libhwy-dev, libprotobuf-dev, \
libxxhash-dev, pkgconf, protobuf-compiler-grpc")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(file IN ITEMS conffiles postinst postrm prerm)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/deploy/debian/${file})
endforeach()

include(CPack)
