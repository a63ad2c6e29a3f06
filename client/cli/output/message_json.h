#pragma once

#include "client/cli/output/json.h"

namespace google::protobuf {
class Message;
}  // namespace google::protobuf

namespace posed::cli {

// Fields keep the names that they have in the .proto files, and zeros are not left out. Protobuf's
// own printer would make strings of 64-bit numbers.
Json ToJson(const google::protobuf::Message& message);

}  // namespace posed::cli
