// A graph as it was written. Its numbers are in range, and the names in each list differ, but
// nothing has been looked up: that is CompileGraph's work. docs/graph.md says what it all means.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/asset/clip.h"
#include "engine/asset/clip_time.h"
#include "engine/asset/graph_terms.h"
#include "engine/asset/timeline.h"

namespace posed {
namespace written {

// A line of the source's file, from 1.
enum class Line : int {};

// Where something is declared or mentioned.
struct Name {
  std::string text;
  Line line{};
};

struct Parameter {
  Name name;
  ParameterType type = ParameterType::kFloat;
  double initial = 0;
  double lifetime = 0;  // Seconds.
};

// A number, which a parameter may multiply.
struct Factor {
  double times = 1;
  std::optional<Name> parameter{};
};

// What a state, the base or a layer plays.
struct Play {
  enum class Kind : uint8_t { kNothing, kClip, kBlendSpace, kMotionSet, kMachine };

  Kind kind = Kind::kNothing;
  Name name{};
};

struct MaskEntry {
  Name joint;
  float weight = 1;
};

struct Mask {
  Name name;
  std::vector<MaskEntry> entries{};
};

struct BlendSample {
  Name clip;
  std::array<float, 2> at{};
  double speed = 1;
};

struct SyncMarker {
  Payload payload;
  Line line{};
};

struct BlendSpace {
  Name name;
  uint32_t id = 0;
  std::vector<Name> parameters{};  // One or two.
  double smoothing = 0;            // Seconds.
  std::vector<SyncMarker> sync{};
  std::vector<BlendSample> samples{};  // At least one.
};

using NamePair = std::array<Name, 2>;

// One line of a motion set's clips.
struct Takes {
  Name clips;  // A name, or a pattern.
  std::optional<ClipTime> from{};
  std::optional<ClipTime> to{};
  std::optional<bool> loops{};
  std::vector<Name> tags{};
  bool mirrored = true;  // If the set has a mirror.
};

struct Mirror {
  Line line{};
  std::vector<NamePair> joints{};  // Both of a pair may have one '*'.
  std::vector<NamePair> words{};   // Tags, and the texts of events.
};

struct Feature {
  Name name;
  FeatureKind kind = FeatureKind::kPositions;
  std::vector<Name> joints{};
  float weight = 1;
};

struct Foot {
  Name name;
  std::vector<Name> joints{};  // At least one.
  std::optional<Name> chain{};
};

// What is left out has the default of matching::DatabaseSource or matching::Tuning.
struct MotionSet {
  Name name;
  std::vector<Takes> takes{};  // At least one.
  std::optional<Mirror> mirror{};
  std::vector<Feature> features{};  // By default, those of a walker on `feet`.
  std::vector<double> future_times{};
  std::optional<double> rate{};
  std::vector<Foot> feet{};
  bool locks_feet = false;
  std::optional<double> contact_speed{};
  std::optional<double> contact_height{};
  std::optional<double> interval{};
  std::optional<double> margin{};
  std::optional<double> settle_time{};
  std::optional<double> velocity_half_life{};
  std::optional<double> facing_half_life{};
  std::optional<double> turn_rate{};  // Degrees a second.
  std::optional<double> pace{};
};

struct State {
  Name name;
  Play play{};
  std::optional<Loop> loop{};
  Factor speed{};
};

// `NAME` is `NAME == true`, and `not NAME` is `NAME == false`.
struct Condition {
  Name parameter;
  Comparison comparison = Comparison::kEqual;
  std::variant<bool, double> value = true;
};

// In place of a state, as the source of a transition.
inline constexpr std::string_view kAnyState = "any";

struct Transition {
  Line line{};
  std::vector<Name> from{};
  Name to{};
  std::vector<Condition> conditions{};
  std::optional<double> exit_time{};
  int priority = 0;
  std::optional<double> duration{};  // Seconds.
  Easing easing = Easing::kLinear;
  bool inertialize = false;
  bool sync = false;
  InterruptedBy interrupted_by = InterruptedBy::kAny;
  bool restart = false;
};

struct EntryPoint {
  Name name;
  Name state;
};

struct Machine {
  Name name;
  Name start{};
  std::vector<EntryPoint> entries{};
  std::vector<State> states{};  // At least one.
  std::vector<Transition> transitions{};
};

// One moment of a clip.
struct Reference {
  Name clip;
  ClipTime at{};
};

struct Layer {
  Name name;
  bool additive = false;
  // Every joint; the name of a mask, or else of a joint; or a mask written in place.
  std::variant<std::monostate, Name, std::vector<MaskEntry>> mask{};
  std::optional<Reference> reference{};  // By default, the rest pose.
  Factor weight{};
  Play play{};
};

struct Socket {
  Name name;
  Name joint{};
  Transform offset{};
};

struct Chain {
  Name name;
  std::array<Name, 3> joints{};
};

struct Capsule {
  using End = std::variant<Vec3, Name>;  // A point, or the joint that rests there.

  Name name;
  Name joint{};
  End from = Vec3(0);
  End to = Vec3(0);
  float radius = 0;
};

// What is left out has the default of posed::Garment.
struct Garment {
  Name name;
  std::vector<std::vector<Name>> chains{};  // A joint alone stands for those below it too.
  bool closed = false;
  std::optional<float> stiffness{};
  std::optional<float> damping{};
  std::optional<Vec3> gravity{};
  std::optional<float> drag{};
  std::optional<Vec3> wind{};
  std::optional<float> thickness{};
  std::optional<std::vector<Name>> capsules{};  // By default, all.
  bool active = true;
};

struct Hitbox {
  enum class Kind : uint8_t { kSphere, kCapsule, kBox };

  Name name;
  Name joint{};
  Kind kind = Kind::kCapsule;
  Capsule::End from = Vec3(0);  // For a sphere or a box, its middle.
  Capsule::End to = Vec3(0);
  float radius = 0;  // In model space at rest, as is `size`.
  Vec3 size{0};
  Quat rotation = kNoRotation;  // Of a box, from its joint's axes.
  std::vector<Name> tags{};
};

}  // namespace written

struct GraphSource {
  std::string file;      // Printable.
  std::string document;  // The bytes of a graph document. Empty for part of a character file.

  // Each in the order of the file.
  std::vector<written::Parameter> parameters;
  std::vector<written::Mask> masks;
  std::vector<written::BlendSpace> blend_spaces;
  std::vector<written::MotionSet> motion_sets;
  std::vector<written::Machine> machines;
  written::Play base;
  std::vector<written::Layer> layers;
  std::vector<written::Socket> sockets;
  std::vector<written::Chain> chains;
  std::vector<written::Capsule> capsules;
  std::vector<written::Garment> garments;
  std::vector<written::Hitbox> hitboxes;

  // "file:line".
  std::string Place(written::Line line) const;
};

// Leaves out `file`, `document` and lines. Zero if it declares nothing that an actor could use.
uint64_t Hash(const GraphSource& graph);
uint64_t Hash(const written::MotionSet& set);

// A line that names the clip, if any does.
std::optional<written::Line> FindMention(const GraphSource& graph, std::string_view clip);

// Multiplies the lengths that are measured on the skeleton.
GraphSource Scaled(GraphSource graph, float scale);

}  // namespace posed
