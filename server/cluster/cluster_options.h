#pragma once

#include <string>
#include <vector>

namespace posed {

struct EtcdOptions {
  std::vector<std::string> endpoints;  // HOST:PORT of each member.
  // PEM files. With none, nothing is encrypted.
  std::string authority;
  std::string certificate;
  std::string key;
};

struct ClusterOptions {
  bool wanted() const { return !etcd.endpoints.empty(); }

  EtcdOptions etcd;
  std::string name = "posed";
  std::string advertise;  // The address that it listens on, if empty.
  int lease_seconds = 5;
  bool relay = false;
};

}  // namespace posed
