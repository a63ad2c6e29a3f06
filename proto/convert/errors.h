#pragma once

#include "engine/core/result.h"

namespace posed::convert {

// The one table from the engine's errors to gRPC's status codes.
constexpr int GrpcCode(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInvalid:
      return 3;  // INVALID_ARGUMENT
    case ErrorCode::kNotFound:
      return 5;  // NOT_FOUND
    case ErrorCode::kAlreadyExists:
      return 6;  // ALREADY_EXISTS
    case ErrorCode::kDenied:
      return 7;  // PERMISSION_DENIED
    case ErrorCode::kOverLimit:
      return 8;  // RESOURCE_EXHAUSTED
    case ErrorCode::kWrongState:
      return 9;  // FAILED_PRECONDITION
    case ErrorCode::kAborted:
      return 10;  // ABORTED
    case ErrorCode::kOutOfRange:
      return 11;  // OUT_OF_RANGE
    case ErrorCode::kUnavailable:
      return 14;  // UNAVAILABLE
    case ErrorCode::kDamaged:
      return 15;  // DATA_LOSS
    case ErrorCode::kUnidentified:
      return 16;  // UNAUTHENTICATED
  }
  return 2;  // UNKNOWN
}

}  // namespace posed::convert
