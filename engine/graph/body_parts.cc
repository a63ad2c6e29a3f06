#include "engine/graph/body_parts.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <string>
#include <vector>

namespace posed {
namespace {

struct Rule {
  BodyPart part;
  std::string_view words;  // One that starts with '*' may be the end of a word.
};

// The first that fits wins, so "LeftHandThumb1" is a finger and "handIK" a helper.
constexpr std::array<Rule, 13> kRules = {{
    {BodyPart::kEnd, "end nub tip *top site"},
    {BodyPart::kHelper,
     "ik pole target control ctrl twist roll helper *slot socket prop weapon attach camera light "
     "cape cloak cloth skirt hair *eye eyes jaw tongue ear"},
    {BodyPart::kFinger, "*thumb index middle ring pinky little *finger fingers palm"},
    {BodyPart::kToe, "*toe toes ball"},
    {BodyPart::kFoot, "*foot ankle"},
    {BodyPart::kHand, "*hand *wrist"},
    {BodyPart::kArm, "*arm *elbow *humerus *radius"},
    {BodyPart::kLeg, "*leg *thigh *shin calf *knee *femur *tibia"},
    {BodyPart::kShoulder, "*shoulder *clavicle *collar shldr"},
    {BodyPart::kHead, "head skull"},
    {BodyPart::kNeck, "*neck"},
    {BodyPart::kTorso, "hip hips pelvis *spine *chest torso abdomen *back waist thorax"},
    {BodyPart::kRoot, "root armature rig skeleton scene reference"},
}};

bool IsUpper(char c) { return c >= 'A' && c <= 'Z'; }
bool IsLower(char c) { return c >= 'a' && c <= 'z'; }

// In lower case. "LHipJoint2" has "l", "hip" and "joint".
std::vector<std::string> Words(std::string_view name) {
  std::vector<std::string> words;
  for (size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    if (!IsUpper(c) && !IsLower(c)) continue;
    const char before = i > 0 ? name[i - 1] : ' ';
    const bool leads = i + 1 < name.size() && IsLower(name[i + 1]);
    const bool continues =
        IsLower(c) ? IsLower(before) || IsUpper(before) : IsUpper(before) && !leads;
    if (!continues) words.emplace_back();
    words.back() += IsUpper(c) ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return words;
}

bool Mentions(const std::vector<std::string>& words, std::string_view listed) {
  return std::ranges::any_of(std::views::split(listed, ' '), [&](const auto& piece) {
    const std::string_view known(piece.begin(), piece.end());
    return std::ranges::any_of(words, [&](const std::string& word) {
      return known.starts_with('*') ? word.ends_with(known.substr(1)) : word == known;
    });
  });
}

}  // namespace

JointRole GuessRole(std::string_view name) {
  const std::vector<std::string> words = Words(name.substr(name.rfind(':') + 1));
  JointRole role;
  if (Mentions(words, "l left")) role.side = "left";
  if (Mentions(words, "r right")) role.side = "right";
  const auto rule =
      std::ranges::find_if(kRules, [&](const Rule& each) { return Mentions(words, each.words); });
  if (rule != kRules.end()) role.part = rule->part;
  return role;
}

}  // namespace posed
