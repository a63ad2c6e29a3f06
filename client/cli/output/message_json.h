#pragma once

#include "client/cli/output/json.h"

namespace google::protobuf {
class Message;
}  // namespace google::protobuf

namespace posed::cli {

// Fields keep the names that they have in the .proto files, and zeros are not left out. Protobuf's
// own printer would make strings of all 64-bit numbers. Here only a fixed64 is one, as "0x" and 16
// digits: it is a hash or an id that uses every bit, and JavaScript would round it.
Json ToJson(const google::protobuf::Message& message);

}  // namespace posed::cli
