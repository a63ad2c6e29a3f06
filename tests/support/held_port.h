#pragma once

#include <string>

namespace posed::test {

// A loopback port that the system gives to nobody else for as long as this lives. It refuses
// connections, except while a daemon that was told its number listens there. Otherwise the clients
// of a daemon that has stopped could reach another test's.
class HeldPort {
 public:
  HeldPort();
  HeldPort(const HeldPort&) = delete;
  HeldPort& operator=(const HeldPort&) = delete;
  ~HeldPort();

  const std::string& address() const { return address_; }

 private:
  int socket_;
  std::string address_;
};

}  // namespace posed::test
