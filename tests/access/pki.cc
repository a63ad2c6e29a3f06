#include "tests/access/pki.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

namespace posed::test {
namespace {

void AddExtension(X509* certificate, int kind, const char* value) {
  X509_EXTENSION* extension = X509V3_EXT_conf_nid(nullptr, nullptr, kind, value);
  X509_add_ext(certificate, extension, -1);
  X509_EXTENSION_free(extension);
}

template <typename Write>
std::string Written(Write write) {
  const std::shared_ptr<BIO> memory(BIO_new(BIO_s_mem()), BIO_free);
  write(memory.get());
  std::string text(BIO_ctrl_pending(memory.get()), '\0');
  BIO_read(memory.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

}  // namespace

Identity::Identity(const std::string& name, const Identity* issuer, int seconds)
    : key_(EVP_EC_gen("P-256"), EVP_PKEY_free), certificate_(X509_new(), X509_free) {
  const Identity& signer = issuer != nullptr ? *issuer : *this;
  X509* own = certificate_.get();
  X509_set_version(own, X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(own), 1);
  X509_gmtime_adj(X509_getm_notBefore(own), -86'400);
  X509_gmtime_adj(X509_getm_notAfter(own), seconds);
  X509_set_pubkey(own, key_.get());
  X509_NAME_add_entry_by_txt(X509_get_subject_name(own), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0);
  X509_set_issuer_name(own, X509_get_subject_name(signer.certificate_.get()));
  AddExtension(own, NID_basic_constraints, issuer != nullptr ? "CA:FALSE" : "critical,CA:TRUE");
  AddExtension(own, NID_subject_alt_name, "IP:127.0.0.1");
  X509_sign(own, signer.key_.get(), EVP_sha256());
}

std::string Identity::certificate() const {
  return Written([&](BIO* out) { PEM_write_bio_X509(out, certificate_.get()); });
}

std::string Identity::key(const std::string& password) const {
  return Written([&](BIO* out) {
    PEM_write_bio_PrivateKey(out, key_.get(), password.empty() ? nullptr : EVP_aes_128_cbc(),
                             reinterpret_cast<const unsigned char*>(password.data()),
                             static_cast<int>(password.size()), nullptr, nullptr);
  });
}

}  // namespace posed::test
