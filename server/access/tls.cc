#include "server/access/tls.h"

#include <vector>

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include "engine/core/text.h"
#include "proto/token/secret_file.h"

namespace posed {
namespace {

using Certificate = std::shared_ptr<X509>;

std::shared_ptr<BIO> PemReader(const std::string& pem) {
  ERR_clear_error();
  return {BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free};
}

// Otherwise OpenSSL would ask on the terminal.
int NoPassword(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

std::string OpenSslReason() {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "OpenSSL gives no reason";
}

// Leaves the file's text in `pem`. There is at least one.
Result<std::vector<Certificate>> ReadCertificates(std::string_view what, const std::string& file,
                                                  std::string& pem) {
  pem = POSED_TRY(token::ReadSecretFile(what, file)) + '\n';
  const auto reader = PemReader(pem);
  std::vector<Certificate> all;
  while (X509* next = PEM_read_bio_X509(reader.get(), nullptr, NoPassword, nullptr)) {
    all.emplace_back(next, X509_free);
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    return Invalid("the {} {} is damaged: {}", what, Quoted(file), OpenSslReason());
  }
  ERR_clear_error();
  if (all.empty()) return Invalid("the {} {} holds no certificate in PEM", what, Quoted(file));
  return all;
}

Status LoadChain(const std::string& file, Tls& tls) {
  const auto chain = POSED_TRY(ReadCertificates("TLS certificate", file, tls.certificate));
  if (X509_cmp_current_time(X509_get0_notAfter(chain.front().get())) < 0) {
    return Invalid("the TLS certificate {} has expired; renew it", Quoted(file));
  }
  SSL_CTX* context = tls.context.get();
  bool taken = SSL_CTX_use_certificate(context, chain.front().get()) == 1;
  for (size_t i = 1; taken && i < chain.size(); ++i) {
    taken = SSL_CTX_add1_chain_cert(context, chain[i].get()) == 1;
  }
  if (taken) return {};
  return Invalid("cannot use the TLS certificate {}: {}", Quoted(file), OpenSslReason());
}

Status LoadPrivateKey(const TlsFiles& files, Tls& tls) {
  tls.key = POSED_TRY(token::ReadSecretFile("TLS key", files.key)) + '\n';
  const std::shared_ptr<EVP_PKEY> key(
      PEM_read_bio_PrivateKey(PemReader(tls.key).get(), nullptr, NoPassword, nullptr),
      EVP_PKEY_free);
  if (!key) {
    return Invalid("the TLS key {} holds no private key in PEM, or one that needs a password",
                   Quoted(files.key));
  }
  SSL_CTX* context = tls.context.get();
  if (SSL_CTX_use_PrivateKey(context, key.get()) == 1 && SSL_CTX_check_private_key(context) == 1) {
    return {};
  }
  return Invalid("the TLS key {} does not belong to the first certificate in {}", Quoted(files.key),
                 Quoted(files.certificate));
}

Status LoadClientAuthority(const std::string& file, Tls& tls) {
  SSL_CTX* context = tls.context.get();
  const auto authorities = POSED_TRY(ReadCertificates("client CA", file, tls.client_authority));
  for (const Certificate& authority : authorities) {
    if (X509_STORE_add_cert(SSL_CTX_get_cert_store(context), authority.get()) != 1 ||
        SSL_CTX_add_client_CA(context, authority.get()) != 1) {
      return Invalid("cannot use the client CA {}: {}", Quoted(file), OpenSslReason());
    }
  }
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  return {};
}

}  // namespace

Result<std::shared_ptr<const Tls>> Tls::Load(const TlsFiles& files) {
  if (files.certificate.empty()) return nullptr;
  auto tls = std::make_shared<Tls>();
  tls->context = {SSL_CTX_new(TLS_server_method()), SSL_CTX_free};
  SSL_CTX* context = tls->context.get();
  if (context == nullptr) return Invalid("cannot set up TLS: {}", OpenSslReason());
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // No session is resumed, so each connection's certificate is checked.
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);

  POSED_TRY(LoadChain(files.certificate, *tls));
  POSED_TRY(LoadPrivateKey(files, *tls));
  if (!files.client_authority.empty()) POSED_TRY(LoadClientAuthority(files.client_authority, *tls));
  tls->peer_authority = tls->client_authority;
  if (!files.peer_authority.empty()) {
    POSED_TRY(ReadCertificates("CA", files.peer_authority, tls->peer_authority));
  }
  return tls;
}

}  // namespace posed
