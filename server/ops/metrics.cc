#include "server/ops/metrics.h"

#include <limits>

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

namespace posed {
namespace {

std::function<Metrics::Samples()> Unlabelled(const std::function<double()>& read) {
  return [read] { return Metrics::Samples{{{}, read()}}; };
}

prometheus::ClientMetric ToMetric(const Metrics::Sample& sample) {
  prometheus::ClientMetric metric;
  for (const auto& [name, value] : sample.labels) metric.label.push_back({name, value});
  metric.counter.value = metric.gauge.value = sample.value;
  return metric;
}

prometheus::ClientMetric ToMetric(const TimeHistogram& histogram) {
  prometheus::ClientMetric metric;
  prometheus::ClientMetric::Histogram& out = metric.histogram;
  for (size_t i = 0; i < histogram.counts.size(); ++i) {
    out.sample_count += histogram.counts[i];
    out.bucket.push_back({out.sample_count, i < TimeHistogram::kBounds.size()
                                                ? TimeHistogram::kBounds[i]
                                                : std::numeric_limits<double>::infinity()});
  }
  out.sample_sum = std::chrono::duration<double>(histogram.sum.total()).count();
  return metric;
}

}  // namespace

void Metrics::AddGauge(std::string name, std::string help, const std::function<double()>& read) {
  AddGauges(std::move(name), std::move(help), Unlabelled(read));
}

void Metrics::AddGauges(std::string name, std::string help, std::function<Samples()> read) {
  Add({std::move(name), std::move(help), false, std::move(read)});
}

void Metrics::AddCounter(std::string name, std::string help, const std::function<double()>& read) {
  AddCounters(std::move(name), std::move(help), Unlabelled(read));
}

void Metrics::AddCounters(std::string name, std::string help, std::function<Samples()> read) {
  Add({std::move(name), std::move(help), true, std::move(read)});
}

void Metrics::AddHistogram(std::string name, std::string help, const TimeHistogram& histogram) {
  Add({.name = std::move(name), .help = std::move(help), .histogram = &histogram});
}

void Metrics::Add(Family family) {
  const std::scoped_lock lock(mutex_);
  families_.push_back(std::move(family));
}

std::string Metrics::Text() const {
  using Type = prometheus::MetricType;
  std::vector<prometheus::MetricFamily> all;
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, help, counts, read, histogram] : families_) {
    if (histogram != nullptr) {
      all.push_back({name, help, Type::Histogram, {ToMetric(*histogram)}});
      continue;
    }
    all.push_back({name, help, counts ? Type::Counter : Type::Gauge});
    for (const Sample& sample : read()) all.back().metric.push_back(ToMetric(sample));
  }
  return prometheus::TextSerializer().Serialize(all);
}

}  // namespace posed
