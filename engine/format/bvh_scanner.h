#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "engine/core/result.h"

namespace posed::bvh {

// Reads the words and numbers of a BVH file. A copy goes on from the same place. The file's name
// and its text must outlive it.
class Scanner {
 public:
  Scanner(std::string_view file, std::string_view text);

  // The line of the last word, from 1.
  int line() const { return word_line_; }

  // The next word, or nothing at the end. A brace or a colon is a word of its own.
  std::string_view Word();
  std::string_view Peek() const { return Scanner(*this).Word(); }

  // Takes the next word if it is `keyword`, in any letter case.
  bool Accept(std::string_view keyword);
  Status Expect(std::string_view keyword);

  // The name before a '{', which may hold spaces or be empty.
  std::string_view Name();

  // Within limits::kMagnitude. Takes a leading '+' and a decimal comma.
  Result<double> Number();

  // Refuses a number read so far whose comma may as well separate thousands.
  Status CheckCommas() const;

  // "Expected `wanted`, found `word`", or that the file is truncated if there is no word.
  Failure Unexpected(std::string_view word, std::string_view wanted) const;

  template <typename... Args>
  Failure Refuse(ErrorCode code, int line, fmt::format_string<Args...> cause,
                 Args&&... args) const {
    return Fail(code, "{}:{}: {}", file_, line, fmt::format(cause, std::forward<Args>(args)...));
  }

 private:
  void SkipBlanks();
  void NoteComma(std::string_view word, size_t comma);

  std::string_view file_;
  std::string_view rest_;
  int rest_line_ = 1;
  int word_line_ = 1;
  bool at_line_start_ = true;

  bool saw_point_ = false;
  bool saw_decimal_comma_ = false;
  std::string_view doubtful_word_;  // The first like "1,234".
  int doubtful_line_ = 0;
};

}  // namespace posed::bvh
