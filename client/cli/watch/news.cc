#include "client/cli/watch/news.h"

#include <utility>

#include "client/cli/fields.h"
#include "client/cli/output/event_text.h"
#include "client/cli/output/message_json.h"
#include "engine/core/overloaded.h"
#include "engine/core/text.h"

namespace posed::cli {

void News::Add(const client::WatchFrame& frame) {
  for (const v1::Event& event : frame.events()) Push(event);
  for (const v1::ActorFrame& entry : frame.actors()) {
    for (const v1::OpenWindow& window : entry.open_windows()) {
      Push(WindowFound{frame.tick(), entry.actor().id(), window});
    }
    for (const v1::FieldValue& field : entry.fields()) {
      Push(FieldChange{frame.tick(), entry.actor(), field});
    }
  }
}

void News::Add(News later) {
  dropped_ += later.dropped_;
  for (Item& item : later.items_) Push(std::move(item));
}

void News::Push(Item item) {
  items_.push_back(std::move(item));
  if (items_.size() <= kMaxItems) return;
  items_.pop_front();
  ++dropped_;
}

std::string NewsReader::Line(const News::Item& item) {
  return std::visit(Overloaded{[](const v1::Event& event) { return TickLine(event); },
                               [&](const FieldChange& change) {
                                 return TickLine(change.tick, change.actor.id(),
                                                 Printable(LabelOf(change)) + " = " +
                                                     ToText(change.field.value()));
                               },
                               [](const WindowFound& found) {
                                 return TickLine(found.tick, found.actor,
                                                 fmt::format("window {} of {} is open",
                                                             ToText(found.window.payload()),
                                                             Quoted(found.window.clip())));
                               }},
                    item);
}

void NewsReader::AddTo(Json& object, const News& news) {
  Json events = Json::Array();
  Json changes = Json::Array();
  Json windows = Json::Array();
  const Overloaded append{
      [&](const v1::Event& event) { events.Append(ToJson(event)); },
      [&](const FieldChange& change) {
        changes.Append(ToJson(change.field)
                           .Set("name", LabelOf(change))
                           .Set("tick", change.tick)
                           .Set("actor", change.actor.id()));
      },
      [&](const WindowFound& found) {
        windows.Append(ToJson(found.window).Set("tick", found.tick).Set("actor", found.actor));
      }};
  for (const News::Item& item : news.items()) std::visit(append, item);
  object.Set("events", events).Set("field_changes", changes).Set("open_windows", windows);
  object.Set("omitted", news.dropped());
}

std::string NewsReader::LabelOf(const FieldChange& change) {
  const auto [known, fresh] = skeletons_.try_emplace(change.actor.asset_version());
  // If this fails the asset has gone with its last actor, and a number has to do.
  if (fresh) known->second = GetSkeleton(client_, change.actor).value_or(nullptr);
  return known->second ? FieldLabel(*known->second, change.field.field())
                       : fmt::format("field {}", change.field.field());
}

}  // namespace posed::cli
