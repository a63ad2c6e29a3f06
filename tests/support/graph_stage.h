// A stage for the stack's tests. Its clips set the height of the stick's leg, so that one number
// shows the weights and the times of whatever is playing.

#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/near.h"
#include "tests/support/rigs.h"
#include "tests/support/stage.h"

namespace posed::test {

// How near a height must be, in metres.
inline constexpr double kClose = 2e-3;

// The leg rises from one height to another in so many seconds.
Clip Rises(std::string name, float from, float to, double seconds = 1,
           std::vector<ClipEvent> events = {});

// The root goes so far along +Z in so many seconds.
Clip Travels(std::string name, float metres, double seconds = 1);

// `graph` is a graph document.
std::shared_ptr<const Character> WithGraph(SourceAsset asset, std::string_view graph);

// The stick with `graph` and `clips`, and these clips of one second: "rise", from 0 to 1; "ten",
// "twenty" and "hundred", which stay there; and "bend", which holds the arm at Rz(90).
std::shared_ptr<const Character> GraphStick(std::string_view graph, std::vector<Clip> clips = {});

using Lines = std::vector<std::string>;

class GraphStage : public Stage {
 public:
  explicit GraphStage(std::string_view graph = "version: 1", std::vector<Clip> clips = {},
                      uint32_t tick_rate = 60)
      : Stage(GraphStick(graph, std::move(clips)), tick_rate) {}

  explicit GraphStage(const std::shared_ptr<const Character>& character) : Stage(character) {}

  float height() { return pose().local[kLeg].translation.y; }
  float HeightAfter(int ticks) {
    Run(ticks);
    return height();
  }

  bool Declines(command::Action action) { return Must(Try(std::move(action))).declined != nullptr; }

  // EXPECT_TRUE(stage.Refuses(command, code, "part of the message")). Nothing may have changed.
  ::testing::AssertionResult Refuses(command::Action action, ErrorCode code, std::string_view part);

  const Slot& slot(int index) const { return actor().stack().slots()[index]; }
  const Slot& base() const { return slot(Stack::kBase); }
  const Slot& one_shot() const { return slot(Stack::kOneShot); }
  const Slot& layer(int index = 0) const { return slot(Stack::kFirstLayer + index); }

  // The path of the state that a slot's machine is in, or nothing.
  std::string state(int index = Stack::kBase) const;

  // The events since the last call but for LOOPED and FINISHED, as "TICK [LAYER:]WHAT": a marker's
  // text, "open", "close" or "cut" with a window's, "enter" or "leave" with a state, and "ended" or
  // "stopped" with a one-shot's clip.
  Lines Told();
};

}  // namespace posed::test
