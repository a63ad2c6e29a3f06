#pragma once

#include <cstddef>

#include "engine/core/result.h"
#include "engine/world/history.h"
#include "posed/v1/query.pb.h"

namespace posed::convert {

inline constexpr size_t kMaxQueries = 1024;  // In one call.

Status CheckQueryCount(size_t count);

// Adds one result for each query, which holds its answer or its error. Those that would take the
// results past about 2 MB, or the call past its budget of work, get RESOURCE_EXHAUSTED.
void AnswerAll(const History& history, const google::protobuf::RepeatedPtrField<v1::Query>& queries,
               google::protobuf::RepeatedPtrField<v1::QueryResult>& out);

}  // namespace posed::convert
