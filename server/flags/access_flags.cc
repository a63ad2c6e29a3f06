#include "proto/token/secret_file.h"
#include "server/flags/flags.h"

namespace posed {
namespace {

std::string NamesAFile(const std::string& text) {
  if (!token::LooksLikeASecret(text)) return Names("file")(text);
  return "there is no such file; give a file's name, and not its contents";
}

void AddTlsFlags(CLI::App& app, TlsFiles& files) {
  const auto add = [&](const char* name, std::string& file, const char* help) {
    return app.add_option(name, file, help)->type_name("FILE")->check(NamesAFile);
  };
  CLI::Option* certificate =
      add("--tls-cert", files.certificate,
          "Serve gRPC and HTTP over TLS, with this certificate chain in PEM");
  CLI::Option* key = add("--tls-key", files.key, "Its private key");
  certificate->needs(key);
  key->needs(certificate);
  add("--tls-client-ca", files.client_authority,
      "Take only clients with a certificate from this authority")
      ->needs(certificate);
  add("--tls-ca", files.peer_authority,
      "Who signs other daemons' certificates. The default is the client CA, or else the system's")
      ->needs(certificate);
}

void AddQuotaFlags(CLI::App& app, AccessOptions& options) {
  const auto add = [&](const char* name, uint32_t& most, const char* help) {
    return app.add_option(name, most, help)->type_name("N")->check(CLI::Range(1, 1'000'000'000));
  };
  add("--max-connections", options.max_connections, "Open connections on each port")
      ->capture_default_str();
  add("--max-streams", options.max_streams, "Streaming calls under way")->capture_default_str();
  add("--max-subject-streams", options.max_subject_streams,
      "Those of one token's subject. The default is a quarter of them");
  add("--max-command-rate", options.max_command_rate,
      "Commands and queries a second from each subject, or else connection. By default, any "
      "number");
}

}  // namespace

void AddAccessFlags(CLI::App& app, AccessOptions& options) {
  app.add_option("--token-key-file", options.token_key_files,
                 "Take only calls with a token that this key signed. May be repeated")
      ->type_name("FILE")
      ->check(NamesAFile)
      ->allow_extra_args(false);
  AddTlsFlags(app, options.tls);
  app.add_flag("--insecure", options.insecure,
               "Serve beyond loopback with neither tokens nor client certificates");
  app.add_option("--probe-listen", options.probe_listen,
                 "Also serve gRPC health checks here, with no TLS")
      ->type_name("HOST:PORT")
      ->check(IsAnAddress);
  AddQuotaFlags(app, options);
}

}  // namespace posed
