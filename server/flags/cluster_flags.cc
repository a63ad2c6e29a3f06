#include "server/flags/flags.h"

namespace posed {
namespace {

std::string IsReachable(const std::string& text) {
  const Result<ListenAddress> address = ParseListenAddress(text);
  if (!address || text.find('/') != std::string::npos) return "not HOST:PORT, with no http://";
  return address->port == 0 || IsWildcard(*address) ? "nothing can be reached there" : "";
}

}  // namespace

void AddClusterFlags(CLI::App& app, ClusterOptions& options) {
  const auto add = [&](const char* name, auto& value, const char* what, const char* help) {
    return app.add_option(name, value, help)->type_name(what)->group("Cluster");
  };
  CLI::Option* etcd = add("--etcd", options.etcd.endpoints, "HOST:PORT",
                          "Share worlds and assets with the daemons that use this etcd. Several "
                          "members' addresses may be given, with commas")
                          ->delimiter(',')
                          ->allow_extra_args(false)
                          ->check(IsReachable);
  add("--advertise", options.advertise, "HOST:PORT",
      "Where clients and other daemons reach this one, if not at --listen")
      ->check(IsReachable)
      ->needs(etcd);
  add("--cluster", options.name, "NAME", "Tells apart clusters that share an etcd")
      ->capture_default_str()
      ->needs(etcd);
  add("--lease-seconds", options.lease_seconds, "SECONDS",
      "How long a daemon may be silent before others take its worlds")
      ->check(CLI::Range(2, 600))
      ->capture_default_str()
      ->needs(etcd);
  app.add_flag("--relay", options.relay,
               "Stream other daemons' worlds too, and do not send their subscribers there")
      ->group("Cluster")
      ->needs(etcd);
  add("--etcd-ca", options.etcd.authority, "FILE", "Use TLS with etcd, and trust this authority")
      ->needs(etcd);
  CLI::Option* certificate =
      add("--etcd-cert", options.etcd.certificate, "FILE", "Show etcd this certificate");
  CLI::Option* key = add("--etcd-key", options.etcd.key, "FILE", "The key of --etcd-cert");
  certificate->needs(etcd)->needs(key);
  key->needs(certificate);
}

}  // namespace posed
