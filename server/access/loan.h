#pragma once

#include <memory>
#include <utility>

namespace posed {

// Something that is taken, and is given back when this is destroyed. Its giver must outlive it.
using Loan = std::shared_ptr<const void>;

// It is never null.
template <typename GiveBack>
Loan LoanUntil(GiveBack give_back) {
  return Loan("", [give_back = std::move(give_back)](const void* /*nothing*/) { give_back(); });
}

}  // namespace posed
