# Between the messages and the engine's types, for the daemon and posectl alike.
posed_library(convert
  SOURCES actors.cc assets.cc clips.cc commands.cc events.cc graphs.cc poses.cc types.cc values.cc
          matching.cc queries.cc shapes.cc stack_commands.cc stack_state.cc
  PUBLIC posed::proto posed::world)
