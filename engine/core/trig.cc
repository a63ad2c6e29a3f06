#include "engine/core/trig.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace posed {
namespace {

template <size_t kTerms>
double Polynomial(const std::array<double, kTerms>& coefficients, double x) {
  double sum = 0;
  for (size_t i = kTerms; i-- > 0;) sum = sum * x + coefficients[i];
  return sum;
}

// Taylor's series for sin(x) / x and atan(x) / x, in powers of x squared.
constexpr auto kSinSeries = [] {
  std::array<double, 11> series{1};
  for (int i = 1; i < 11; ++i) series[i] = -series[i - 1] / ((2 * i) * (2 * i + 1));
  return series;
}();
constexpr auto kAtanSeries = [] {
  std::array<double, 11> series{};
  for (int i = 0; i < 11; ++i) series[i] = (i % 2 == 0 ? 1.0 : -1.0) / (2 * i + 1);
  return series;
}();

constexpr auto kExpSeries = [] {
  std::array<double, 15> series{1};
  for (int i = 1; i < 15; ++i) series[i] = series[i - 1] / i;
  return series;
}();

// `angle` is in [-pi/2, pi/2].
double SinNearZero(double angle) { return angle * Polynomial(kSinSeries, angle * angle); }

// Into [-pi, pi]. The IEEE remainder is exact, so it is the same everywhere.
double Wrap(double angle) {
  return std::abs(angle) <= kPi ? angle : std::remainder(angle, 2 * kPi);
}

// `tangent` is in [0, 1].
double AtanOfFraction(double tangent) {
  double doublings = 1;
  for (; tangent > 0.2; doublings *= 2) tangent /= 1 + std::sqrt(1 + tangent * tangent);
  return doublings * tangent * Polynomial(kAtanSeries, tangent * tangent);
}

}  // namespace

double Sin(double angle) {
  angle = Wrap(angle);
  return SinNearZero(std::abs(angle) > kPi / 2 ? std::copysign(kPi, angle) - angle : angle);
}

double Cos(double angle) { return angle == 0 ? 1 : SinNearZero(kPi / 2 - std::abs(Wrap(angle))); }

double Atan2(double y, double x) {
  const double across = std::abs(x);
  const double up = std::abs(y);
  if (across == 0 && up == 0) return 0;
  const double acute =
      up <= across ? AtanOfFraction(up / across) : kPi / 2 - AtanOfFraction(across / up);
  return std::copysign(x < 0 ? kPi - acute : acute, y);
}

double Acos(double cosine) {
  cosine = std::clamp(cosine, -1.0, 1.0);
  return Atan2(std::sqrt((1 - cosine) * (1 + cosine)), cosine);
}

double Exp(double x) {
  const double doublings = std::floor(x / std::numbers::ln2 + 0.5);
  return std::ldexp(Polynomial(kExpSeries, x - doublings * std::numbers::ln2),
                    static_cast<int>(doublings));
}

}  // namespace posed
