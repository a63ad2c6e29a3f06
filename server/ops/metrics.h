#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "server/host/meters.h"

namespace posed {

// What Prometheus scrapes. Each value is read then, from wherever it is kept, so whatever a reader
// refers to must outlast the HTTP server. Any thread may use it.
class Metrics {
 public:
  struct Sample {
    std::vector<std::pair<std::string, std::string>> labels;
    double value = 0;
  };
  using Samples = std::vector<Sample>;

  void AddGauge(std::string name, std::string help, const std::function<double()>& read);
  void AddGauges(std::string name, std::string help, std::function<Samples()> read);

  // Their names end in "_total".
  void AddCounter(std::string name, std::string help, const std::function<double()>& read);
  void AddCounters(std::string name, std::string help, std::function<Samples()> read);

  void AddHistogram(std::string name, std::string help, const TimeHistogram& histogram);

  // In the text format, version 0.0.4.
  std::string Text() const;

 private:
  struct Family {
    std::string name;
    std::string help;
    bool counts = false;
    std::function<Samples()> read{};
    const TimeHistogram* histogram = nullptr;
  };

  void Add(Family family);

  mutable std::mutex mutex_;
  std::vector<Family> families_;
};

}  // namespace posed
