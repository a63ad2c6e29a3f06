#include "engine/matching/principal_axes.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace posed::matching {
namespace {

using Matrix = std::vector<std::vector<double>>;

// Jacobi's method needs under ten. Stopping early would only make boxes looser.
constexpr int kSweeps = 16;

Matrix Zeros(size_t size) { return {size, std::vector<double>(size)}; }

std::vector<double> Mean(std::span<const float> rows, size_t width) {
  std::vector<double> mean(width);
  const size_t count = rows.size() / width;
  for (size_t row = 0; row < count; ++row) {
    for (size_t i = 0; i < width; ++i) mean[i] += rows[row * width + i];
  }
  for (double& sum : mean) sum /= static_cast<double>(count);
  return mean;
}

// The covariance, times the number of rows.
Matrix Scatter(std::span<const float> rows, std::span<const double> mean) {
  const size_t width = mean.size();
  Matrix scatter = Zeros(width);
  std::vector<double> centred(width);
  for (size_t first = 0; first < rows.size(); first += width) {
    for (size_t i = 0; i < width; ++i) centred[i] = rows[first + i] - mean[i];
    for (size_t i = 0; i < width; ++i) {
      for (size_t j = 0; j < width; ++j) scatter[i][j] += centred[i] * centred[j];
    }
  }
  return scatter;
}

// One of Jacobi's rotations: it makes the symmetric `m` zero at (p, q), and turns `axes` along.
void Annul(size_t p, size_t q, Matrix& m, Matrix& axes) {
  if (std::abs(m[p][q]) <= 1e-14 * (std::abs(m[p][p]) + std::abs(m[q][q]))) return;
  const double cotangent = (m[q][q] - m[p][p]) / (2 * m[p][q]);  // Of twice the angle.
  const double tangent =
      (cotangent < 0 ? -1 : 1) / (std::abs(cotangent) + std::sqrt(cotangent * cotangent + 1));
  const double cosine = 1 / std::sqrt(tangent * tangent + 1);
  const double sine = tangent * cosine;
  const auto turn = [&](double& a, double& b) {
    const double turned = cosine * a - sine * b;
    b = sine * a + cosine * b;
    a = turned;
  };
  for (size_t i = 0; i < m.size(); ++i) turn(m[p][i], m[q][i]);
  for (std::vector<double>& row : m) turn(row[p], row[q]);
  for (std::vector<double>& row : axes) turn(row[p], row[q]);
}

}  // namespace

PrincipalAxes::PrincipalAxes(std::span<const float> rows, int width) : mean_(Mean(rows, width)) {
  Matrix scatter = Scatter(rows, mean_);
  Matrix axes = Zeros(width);  // As columns.
  for (int i = 0; i < width; ++i) axes[i][i] = 1;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (int p = 0; p < width; ++p) {
      for (int q = p + 1; q < width; ++q) Annul(p, q, scatter, axes);
    }
  }

  std::vector<int> order(width);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int axis) { return scatter[axis][axis]; });
  for (const std::vector<double>& feature : axes) {
    for (const int axis : order) shares_.push_back(feature[axis]);
  }
}

Point PrincipalAxes::Project(std::span<const float> row) const {
  const size_t width = mean_.size();
  std::array<double, limits::kMatchFeatures> sums{};
  for (size_t feature = 0; feature < width; ++feature) {
    const double centred = row[feature] - mean_[feature];
    const double* shares = &shares_[feature * width];
    for (size_t axis = 0; axis < width; ++axis) sums[axis] += centred * shares[axis];
  }
  Point point;
  for (size_t axis = 0; axis < width; ++axis) point.along[axis] = static_cast<float>(sums[axis]);
  return point;
}

}  // namespace posed::matching
