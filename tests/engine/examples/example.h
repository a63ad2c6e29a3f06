// The characters of docs/examples, each on a stage with its model from the corpus.

#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/format/import.h"
#include "engine/world/readings.h"
#include "tests/support/corpus.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/stage.h"

namespace posed::test {

// What the tests need to know of one, which is mostly what it calls things.
struct Example {
  std::string name;   // Of its file, and of its model's folder in the corpus.
  std::string speed;  // The parameter for going forwards.
  std::string guard;  // The bool that raises its masked layer.
  std::string evade;  // The trigger that moves it by root motion.
  std::string head;
  std::string left_toe;
  std::string right_toe;
  Vec3 blade;  // In the weapon's socket.
};

inline const Example kLibraryMannequin{"quaternius", "speed",     "aiming",    "roll",
                                       "DEF-head",   "DEF-toe.L", "DEF-toe.R", kAxisZ};
inline const Example kKnight{"kaykit", "velocity_z", "blocking", "dodge",
                             "head",   "toes.l",     "toes.r",   kAxisY};

// Does as the file's opening comment says: puts the model beside it.
inline std::shared_ptr<const Character> Load(const Example& example) {
  const ScratchFolder folder;
  const std::string file = example.name + ".yaml";
  std::filesystem::copy(CorpusPath("characters/" + example.name), folder.path());
  const auto path = folder.Write(file, ReadFile(POSED_DOCS "/examples/" + file));
  return Must(Character::Create(example.name, Must(Import(Must(ReadFileSet(path))))));
}

// Driven as a game would: by parameters and triggers alone.
class Player : public Stage {
 public:
  explicit Player(const std::shared_ptr<const Character>& character, uint32_t tick_rate = 60)
      : Stage(character, tick_rate), character_(character) {
    Do(command::SetRootMotion{RootMotionMode::kApplied});
  }

  const Character& character() const { return *character_; }

  void Set(const std::string& name, double value) { Do(command::SetParameter{name, value}); }
  void Switch(const std::string& name, bool on) { Do(command::SetParameter{name, on}); }
  void Fire(const std::string& name) { Do(command::Trigger{name}); }

  // In model space.
  Vec3 At(std::string_view joint) {
    return pose().model[Must(character_->skeleton().Find(joint))].origin;
  }
  DVec3 position() const { return actor().view().placement.position; }

  // Since the last call: the payloads of markers, and of windows with a + or a -.
  std::vector<std::string> TakeCues() {
    std::vector<std::string> cues;
    for (const WorldEvent& event : TakeEvents()) {
      const Event& what = event.what;
      if (what.payload() == nullptr) continue;
      cues.push_back(std::get<std::string>(*what.payload()));
      if (what.kind == EventKind::kWindowOpened) cues.back().insert(0, 1, '+');
      if (what.kind == EventKind::kWindowClosed) cues.back().insert(0, 1, '-');
    }
    return cues;
  }

 private:
  std::shared_ptr<const Character> character_;
};

}  // namespace posed::test
