#include "client/cli/load/ramp.h"

#include <algorithm>

namespace posed::cli {

void Ramp::Record(bool passed) {
  (passed ? passed_ : failed_) = next_;
  next_.reset();
  const uint32_t low = passed_.value_or(0);
  if (!failed_) {
    if (low < most_) next_ = low + std::min(low, most_ - low);
  } else if (bisections_ > 0 && *failed_ - low > 1) {
    --bisections_;
    next_ = low + (*failed_ - low) / 2;
  }
}

}  // namespace posed::cli
