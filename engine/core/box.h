#pragma once

#include <memory>

namespace posed {

// An optional value on the heap, for what is large and seldom there. A copy is deep.
template <typename T>
class Box {
 public:
  Box() = default;
  Box(const Box& other) : value_(other ? std::make_unique<T>(*other) : nullptr) {}
  Box(Box&&) noexcept = default;
  Box& operator=(const Box& other) { return *this = Box(other); }
  Box& operator=(Box&&) noexcept = default;
  ~Box() = default;

  explicit operator bool() const { return value_ != nullptr; }
  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }
  T* operator->() { return value_.get(); }

  // Makes the value of `arguments`, if there is none.
  template <typename... Arguments>
  T& Open(const Arguments&... arguments) {
    if (!value_) value_ = std::make_unique<T>(arguments...);
    return *value_;
  }

 private:
  std::unique_ptr<T> value_;
};

}  // namespace posed
