#pragma once

#include <memory>
#include <string>

#include <openssl/types.h>

namespace posed::test {

// A new key, and a certificate of it for 127.0.0.1.
class Identity {
 public:
  // With no issuer, it is an authority. It holds until so many seconds from now.
  explicit Identity(const std::string& name, const Identity* issuer = nullptr, int seconds = 3600);

  // PEM.
  std::string certificate() const;
  std::string key(const std::string& password = "") const;

 private:
  std::shared_ptr<EVP_PKEY> key_;
  std::shared_ptr<X509> certificate_;
};

}  // namespace posed::test
