posed_library(ops
  SOURCES log.cc readiness.cc supervisor.cc watchdog.cc
  PUBLIC posed::host
  PRIVATE spdlog::spdlog)

if(POSED_WITH_GRPC)
  posed_library(metrics
    SOURCES daemon_metrics.cc metrics.cc monitor.cc
    PUBLIC posed::ops posed::store posed::stream
    PRIVATE PkgConfig::prometheus)
  target_compile_definitions(posed_metrics PRIVATE POSED_VERSION="${PROJECT_VERSION}")
endif()
