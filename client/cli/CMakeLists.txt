# All but the command line itself, so that tests can reach the parts.
posed_library(cli
  SOURCES
    asset_messages.cc fields.cc interrupt.cc local_recording.cc readers.cc remote.cc
    replace_file.cc sandbox.cc load/driver.cc load/event_tally.cc load/frame_check.cc
    load/mixer_scenario.cc load/pose_audit.cc load/report.cc load/run.cc load/scenario.cc
    load/stage.cc load/capacity.cc load/meter.cc load/pack_folder.cc load/plaza_scenario.cc
    load/ramp.cc load/statistics.cc load/stroll.cc load/subscribe_tap.cc load/subscriber.cc
    load/verdict.cc load/view.cc load/watch_tap.cc load/witness.cc load/skirmish.cc
    load/step_driver.cc output/asset_view.cc output/json.cc output/message_json.cc
    output/progress.cc output/table.cc output/event_text.cc output/terminal.cc output/units.cc
    output/world_view.cc watch/canvas.cc watch/feed.cc watch/figure.cc watch/live_view.cc
    watch/news.cc course/course.cc course/plot.cc load/graph_scenario.cc
    load/plain_graph.cc load/matching_scenario.cc
    local_asset.cc output/graph_view.cc output/graphviz.cc output/hit_view.cc
    output/matching_view.cc output/stack_view.cc credentials.cc
  PUBLIC posed::asset posed::client posed::convert posed::record posed::token Threads::Threads
  PRIVATE posed::demo posed::format absl::strings absl::synchronization)

posed_library(script
  SOURCES
    script/daemon_backend.cc script/expectation.cc script/inline_asset.cc script/inline_graph.cc
    script/local_backend.cc script/message_reader.cc script/pattern.cc script/runner.cc
    script/script.cc
  PUBLIC posed::cli posed::format
  PRIVATE posed::demo)
target_compile_options(posed_script PRIVATE $<$<CONFIG:Release>:-O1>)

add_executable(posectl
  command_line.cc main.cc commands/course.cc commands/match.cc commands/mesh.cc
  commands/recording.cc commands/world_recording.cc commands/clip.cc commands/clip_arguments.cc
  commands/clip_edit.cc commands/clip_read.cc commands/actor_arguments.cc
  commands/file_arguments.cc commands/graph.cc commands/shot.cc commands/stack.cc commands/actor.cc
  commands/asset.cc commands/drive.cc commands/file.cc commands/load.cc commands/apply.cc
  commands/run.cc commands/convert.cc commands/watch.cc commands/world.cc commands/daemon.cc
  commands/token.cc)
target_link_libraries(posectl
  PRIVATE posed::cli posed::format posed::pose posed::script CLI11::CLI11)
posed_precompile(posectl)
# These files run once and briefly, and take long to optimize fully.
target_compile_options(posectl PRIVATE $<$<CONFIG:Release>:-O1>)
set_source_files_properties(command_line.cc PROPERTIES
  COMPILE_DEFINITIONS POSED_VERSION="${PROJECT_VERSION}")
