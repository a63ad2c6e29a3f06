#include "client/cli/output/hit_view.h"

#include <fmt/core.h>

#include "client/cli/output/asset_view.h"
#include "client/cli/output/table.h"
#include "client/cli/output/units.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

std::string Coordinates(const v1::Vec3& v) {
  return fmt::format("{},{},{}", Fixed(v.x(), 3), Fixed(v.y(), 3), Fixed(v.z(), 3));
}

std::string Tags(const google::protobuf::RepeatedPtrField<std::string>& tags) {
  std::string text;
  for (const std::string& tag : tags) text += (text.empty() ? "" : ",") + tag;
  return text.empty() ? "-" : text;
}

std::string ShapeText(const v1::Shape& shape) {
  if (shape.has_box()) {
    return fmt::format("box at {} size {}", Coordinates(shape.box().center()),
                       Coordinates(shape.box().size()));
  }
  if (shape.has_sphere()) {
    return fmt::format("sphere at {} radius {}", Coordinates(shape.sphere().center()),
                       Fixed(shape.sphere().radius(), 3));
  }
  return fmt::format("capsule from {} to {} radius {}", Coordinates(shape.capsule().start()),
                     Coordinates(shape.capsule().end()), Fixed(shape.capsule().radius(), 3));
}

void PrintVerdict(const v1::QueryResult& result) {
  for (const v1::Hit& hit : result.hits()) {
    fmt::print("Hit actor {} on {} at tick {}: {} m along, at {}\n", hit.actor(),
               Quoted(hit.hitbox()), Short(hit.tick()), Fixed(hit.distance(), 3),
               Coordinates(hit.point()));
  }
  if (!result.hits().empty()) return;
  fmt::print("Missed at tick {}", Short(result.tick()));
  for (const v1::ExplainedHitbox& each : result.explanation().hitboxes()) {
    if (each.filtered()) continue;
    fmt::print(": it passed {} m from {} of actor {}", Fixed(each.missed_by(), 4),
               Quoted(each.hitbox().name()), result.explanation().actor().id());
    break;
  }
  fmt::print("\n");
}

void PrintSources(const v1::Explanation& explanation) {
  Table table{">TICK", ">SHARE", "CLIP", ">TIME", ">WEIGHT", "NOTES"};
  for (const v1::ExplainedTick& tick : explanation.ticks()) {
    const std::string number = std::to_string(tick.tick());
    const std::string share = Fixed(tick.share(), 3);
    if (tick.clips().empty()) table.Add({number, share, "-", "-", "-", "no clip"});
    for (const v1::ExplainedClip& clip : tick.clips()) {
      table.Add({number, share, clip.clip(), Fixed(clip.time(), 3), Fixed(clip.weight(), 3),
                 Listed({clip.additive() ? "additive" : "", clip.masked() ? "masked" : ""})});
    }
    for (const std::string& adjustment : tick.adjustments()) {
      table.Add({number, share, "-", "-", "-", adjustment});
    }
  }
  PrintSection(table);
}

}  // namespace

void PrintHitboxes(const v1::GetAssetResponse& asset) {
  Table table{asset.hitboxes_fitted() ? "FITTED HITBOX" : "HITBOX", "JOINT", "TAGS", "SHAPE"};
  for (const v1::Hitbox& hitbox : asset.hitboxes()) {
    table.Add({hitbox.name(), JointName(asset.skeleton(), hitbox.joint()), Tags(hitbox.tags()),
               ShapeText(hitbox.shape())});
  }
  PrintSection(table);
}

void PrintShot(const v1::QueryResult& result) {
  PrintVerdict(result);
  if (!result.has_explanation()) return;
  const v1::Explanation& explanation = result.explanation();
  const v1::RewoundActor& actor = explanation.actor();
  fmt::print("\nActor {}, generation {}, of asset {} ({}), stood at {}\n", actor.id(),
             actor.generation(), Quoted(actor.asset()), Printable(actor.asset_version()),
             Coordinates(actor.placement().position()));
  if (!explanation.held().empty()) {
    fmt::print("It was not interpolated: {}\n", Printable(explanation.held()));
  }
  PrintSources(explanation);
  Table table{"HITBOX", ">MISSED BY", "TAGS", "SHAPE"};
  for (const v1::ExplainedHitbox& each : explanation.hitboxes()) {
    const std::string by = each.missed_by() > 0 ? Fixed(each.missed_by(), 4) : "in its path";
    table.Add({each.hitbox().name() + (each.filtered() ? " (ignored)" : ""), by,
               Tags(each.hitbox().tags()), ShapeText(each.hitbox().shape())});
  }
  PrintSection(table);
}

}  // namespace posed::cli
