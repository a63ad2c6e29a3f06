#include "client/cli/output/table.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "client/cli/output/terminal.h"
#include "engine/core/text.h"

namespace posed::cli {

Table::Table(std::initializer_list<std::string_view> headings) : rows_(1) {
  for (const std::string_view heading : headings) {
    to_the_right_.push_back(heading.starts_with('>'));
    rows_.front().emplace_back(heading.substr(to_the_right_.back() ? 1 : 0));
  }
}

void Table::Add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = Printable(cell);
  rows_.push_back(std::move(cells));
}

std::string Table::Text() const {
  std::vector<int> widths(to_the_right_.size());
  for (const std::vector<std::string>& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], Width(row[i]));
  }
  std::string text;
  for (const std::vector<std::string>& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - Width(row[i]), ' ');
      text += to_the_right_[i] ? padding + row[i] : row[i] + padding;
      text += "  ";
    }
    while (text.ends_with(' ')) text.pop_back();
    text += '\n';
  }
  return text;
}

void Print(const Table& table) { fmt::print("{}", table.Text()); }

void PrintSection(const Table& table) {
  if (!table.empty()) fmt::print("\n{}", table.Text());
}

}  // namespace posed::cli
