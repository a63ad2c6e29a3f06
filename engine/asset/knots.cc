#include "engine/asset/knots.h"

#include <algorithm>
#include <cmath>

namespace posed {

void MergeTimes(std::vector<double>& times) {
  std::ranges::sort(times);
  const auto same = [](double a, double b) { return b - a <= b * 0x1p-22; };
  times.erase(std::unique(times.begin(), times.end(), same), times.end());
}

std::vector<double> ProbeTimes(const std::vector<double>& knots) {
  std::vector<double> probes = {knots.front()};
  for (size_t i = 1; i < knots.size(); ++i) {
    for (const double part : {0.22, 0.5, 0.78}) {
      probes.push_back(knots[i - 1] + (knots[i] - knots[i - 1]) * part);
    }
    probes.push_back(knots[i]);
  }
  return probes;
}

std::vector<double> KeyTimes(std::span<const Track* const> tracks, double duration) {
  std::vector<double> times = {0, duration};
  const std::vector<double>* last = nullptr;
  for (const Track* track : tracks) {
    if (last != nullptr && *last == track->times) continue;  // Most tracks share their times.
    last = &track->times;
    times.insert(times.end(), last->begin(), std::ranges::upper_bound(*last, duration));
    MergeTimes(times);
  }
  MergeTimes(times);
  return times;
}

std::vector<double> Subdivide(const std::vector<double>& knots, double per_second) {
  constexpr double kMostPieces = 64;
  std::vector<double> times = {knots.front()};
  for (size_t i = 1; i < knots.size(); ++i) {
    const double gap = knots[i] - knots[i - 1];
    const double pieces = std::min(std::ceil(gap * per_second - 0.01), kMostPieces);
    for (int piece = 1; piece < pieces; ++piece)
      times.push_back(knots[i - 1] + gap * piece / pieces);
    times.push_back(knots[i]);
  }
  return times;
}

}  // namespace posed
