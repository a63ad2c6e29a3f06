#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace posed::cli {

// Aligned columns under a line of headings. Cells go through Printable.
class Table {
 public:
  // A heading that starts with '>' aligns its column to the right.
  Table(std::initializer_list<std::string_view> headings);

  // One cell for each heading.
  void Add(std::vector<std::string> cells);

  bool empty() const { return rows_.size() == 1; }

  std::string Text() const;

 private:
  std::vector<bool> to_the_right_;
  std::vector<std::vector<std::string>> rows_;
};

// To standard output.
void Print(const Table& table);

// The same after a blank line, unless it is empty.
void PrintSection(const Table& table);

}  // namespace posed::cli
