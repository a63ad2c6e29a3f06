#include <algorithm>

#include "engine/core/overloaded.h"
#include "engine/core/text.h"
#include "engine/graph/hitbox.h"
#include "engine/world/hit_tests.h"

namespace posed {
namespace {

// Follows the evaluator's stack, on which each pose is a run of clips.
void DescribeSteps(const Recipe& recipe, Explanation::Source& out) {
  std::span<const Sample> samples = recipe.samples;
  std::vector<size_t> firsts;
  const auto fade = [&](size_t first, size_t end, float by) {
    for (size_t i = first; i < end; ++i) out.clips[i].weight *= by;
  };
  const Overloaded describe{
      [&](const Mix& mix) {
        if (mix.base != Mix::Base::kTop) firsts.push_back(out.clips.size());
        float total = 0;
        for (const Sample& sample : samples.first(mix.count)) total += sample.weight.value();
        if (mix.mask == nullptr) fade(firsts.back(), out.clips.size(), std::max(0.0F, 1 - total));
        for (const auto& [clip, time, weight] : samples.first(mix.count)) {
          out.clips.push_back({clip->name, time.seconds(), weight.value(), mix.mask != nullptr});
        }
        samples = samples.subspan(mix.count);
      },
      [&](const Hold&) {
        // An additive layer starts from its reference.
        if (firsts.empty()) out.adjustments.emplace_back("a held pose beneath the clips");
        firsts.push_back(out.clips.size());
      },
      [&](const AddDifference&) {
        for (size_t i = firsts.back(); i < out.clips.size(); ++i) out.clips[i].additive = true;
        firsts.pop_back();
      },
      [&](const BlendTowards& blend) {
        const size_t top = firsts.back();
        firsts.pop_back();
        fade(firsts.back(), top, 1 - blend.weight.value());
        fade(top, out.clips.size(), blend.weight.value());
      },
      [&](const Settle& settle) {
        out.adjustments.push_back(
            fmt::format("inertialization, with {:.0f}% of its gap left", 100 * settle.place));
      },
      [&](const Shift& shift) {
        out.adjustments.push_back(fmt::format("roots shifted by {:.3f}", glm::length(shift.by)));
      },
  };
  for (const Step& step : recipe.steps) std::visit(describe, step);
}

void DescribeAdjustments(const Recipe& recipe, std::vector<std::string>& out) {
  const auto name = [&](int joint) { return Quoted(recipe.skeleton->joints()[joint].name); };
  int pins = 0;
  int cloth = 0;
  const Overloaded describe{
      [&](const Offset& offset) {
        out.push_back(
            fmt::format("{} moved by {:.3f}", name(offset.joint), glm::length(offset.by)));
      },
      [&](const Turn& turn) { out.push_back(name(turn.joint) + " turned"); },
      [&](const Reach& reach) {
        out.push_back(
            fmt::format("IK on {} at weight {:.2f}", name(reach.chain.end), reach.weight));
      },
      [&](const Orient& orient) {
        out.push_back(
            fmt::format("{} oriented at weight {:.2f}", name(orient.joint), orient.weight));
      },
      [&](const Pin&) { ++pins; },
      [&](const SetLocal&) { ++cloth; },
  };
  for (const Adjustment& adjustment : recipe.adjustments) std::visit(describe, adjustment);
  if (pins > 0) out.push_back(fmt::format("a pose override on {} of its joints", pins));
  if (cloth > 0) out.push_back(fmt::format("cloth on {} of its joints", cloth));
}

Explanation::Source Describe(const Archive& archive, uint64_t tick, uint32_t row, double share) {
  const Slice& slice = archive.at(tick);
  Explanation::Source source{Tick{tick}, share, slice.PlacementOf(row)};
  Unpacker unpacker;
  const Recipe recipe = unpacker.Unpack(
      slice.RecipeOf(row), archive.member(slice, row).character->skeleton(), archive.keepsakes());
  DescribeSteps(recipe, source);
  DescribeAdjustments(recipe, source.adjustments);
  return source;
}

std::string_view WhyHeld(const Stage& stage, const Member& member) {
  if (stage.later_tick() == stage.earlier_tick()) return "the stream's next frame has not come yet";
  const std::optional<uint32_t> row = stage.archive().Find(stage.later(), member.id);
  if (!row) return "it was despawned before the next frame";
  return stage.archive().member(stage.later(), *row).generation != member.generation
             ? "it was respawned before the next frame"
             : "it was teleported before the next frame";
}

}  // namespace

Result<Explanation> Explain(const Inquiry& inquiry, const Stage& stage, const Sighting& target,
                            double tick, const Shape& probe) {
  Figure& figure = inquiry.figure;
  POSED_TRY(figure.Load(stage, target, inquiry.budget));
  POSED_TRY(Spend(inquiry.budget, 100 * figure.work()));
  const double fraction = target.later_row ? stage.FractionOf(tick) : 0;
  figure.MoveTo(fraction);

  Explanation explanation{figure.Who(), tick};
  explanation.sources.push_back(
      Describe(inquiry.archive, stage.earlier_tick(), target.row, 1 - fraction));
  if (target.later_row && fraction > 0) {
    explanation.sources.push_back(
        Describe(inquiry.archive, stage.later_tick(), *target.later_row, fraction));
  } else if (tick != static_cast<double>(stage.earlier_tick())) {
    explanation.held = WhyHeld(stage, *target.member);
  }
  const bool admitted = Admits(inquiry.filter, *target.member);
  for (const PlacedHitbox& placed : figure.PlaceHitboxes()) {
    if (!HasSubstance(placed.shape)) continue;
    const Contact contact = Closest(probe, placed.shape);
    explanation.hitboxes.push_back({placed, contact.distance, contact.point,
                                    !admitted || !Admits(inquiry.filter, *placed.hitbox)});
  }
  std::ranges::sort(explanation.hitboxes, {}, [](const Explanation::Miss& miss) {
    return std::pair(miss.missed_by, miss.placed.hitbox);
  });
  for (Explanation::Miss& miss : explanation.hitboxes)
    miss.missed_by = std::max(miss.missed_by, 0.0);
  return explanation;
}

}  // namespace posed
