#include "client/lib/inbox.h"

#include <cmath>
#include <utility>

#include "client/lib/failure.h"
#include "client/lib/timing.h"
#include "engine/wire/frame_format.h"

namespace posed::client {

Result<bool> Inbox::Add(v1::SubscribeResponse& message, Instant arrival) {
  if (end_) return false;
  news_.last_heard = arrival;
  partial_.bytes += message.ByteSizeLong();
  if (message.has_subscribed() == std::exchange(opened_, true)) {
    return Broken("`subscribed` must come first, and only once");
  }
  if (message.has_subscribed()) {
    const v1::Subscribed& subscribed = message.subscribed();
    if (subscribed.format_version() != wire::kFormatVersion) {
      return Broken("it has format version {}, and this library reads {}",
                    subscribed.format_version(), wire::kFormatVersion);
    }
    if (subscribed.tick_rate() == 0) return Broken("its world has no tick rate");
    news_.subscribed = subscribed;
    return true;
  }
  if (message.has_pong()) {
    if (!std::isfinite(message.pong().time())) return Broken("a pong's time is not finite");
    news_.pong = {message.pong().ping(), message.pong().time(), arrival};
    return true;
  }
  if (!message.has_frame()) return false;  // It is from a later version of the protocol.
  return AddPart(*message.mutable_frame(), arrival);
}

Result<bool> Inbox::AddPart(v1::StreamFrame& part, Instant arrival) {
  if (!partial_.parts.empty() && part.tick() != partial_.parts.front().tick()) {
    return Broken("the frame of tick {} is not finished", partial_.parts.front().tick());
  }
  // A world's last frame is sent whatever the window.
  if (frames_.size() > kMaxWindow) {
    return Broken("more than {} frames came with no acknowledgement", kMaxWindow);
  }
  if (bytes_held_ + partial_.bytes > kMaxBytes) {
    return Fail(ErrorCode::kResourceExhausted,
                "the frames that wait to be taken pass the limit of {} bytes", kMaxBytes);
  }
  if (partial_.parts.emplace_back(std::move(part)).more()) return false;
  partial_.arrival = arrival;
  bytes_held_ += partial_.bytes;
  frames_.push_back(std::exchange(partial_, {}));
  return true;
}

void Inbox::End(Error reason) {
  if (!end_) end_ = std::move(reason);
}

News Inbox::Take() {
  News news = std::exchange(news_, {.last_heard = news_.last_heard});
  if (frames_.empty()) {
    news.end = end_;
  } else {
    bytes_held_ -= frames_.front().bytes;
    news.frame = std::move(frames_.front());
    frames_.pop_front();
  }
  return news;
}

}  // namespace posed::client
