// Between the messages of Subscribe and the types of server/stream.

#pragma once

#include <vector>

#include "posed/v1/subscription.pb.h"
#include "server/stream/broadcast.h"

namespace posed {

// A joint must be one of some asset in `library`.
Result<Interest> ReadInterest(const v1::Interest& in, const Library& library);

Result<uint32_t> ReadWindow(uint32_t window);

// Fills in the first response too.
Result<SubscriptionSettings> ReadOpening(const v1::OpenSubscription& in, const WorldHost& world,
                                         const Library& library, v1::Subscribed& reply);

// The parts of one frame.
struct Messages {
  std::vector<v1::SubscribeResponse> parts;
  size_t bytes = 0;
};

Messages WriteParcel(const Parcel& parcel);

}  // namespace posed
