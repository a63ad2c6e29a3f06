#!/usr/bin/env bash
# Has a real API server judge deploy/kubernetes, in a namespace that enforces the restricted Pod
# Security level. It starts its own etcd and kube-apiserver on loopback, and reaches no other.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

readonly version=1.34
readonly lifetime=300 # Seconds, after which the servers stop whatever has become of this script.
readonly downloads=${XDG_CACHE_HOME:-$HOME/.cache}/posed/kubernetes-$version

say() { echo "kubernetes: $*" >&2; }

fail() {
  say "$@"
  exit 1
}

has_programs() { command -v kube-apiserver >/dev/null && command -v kubectl >/dev/null; }

PATH=$downloads/bin:$PATH
if ! has_programs; then
  if ! command -v micromamba >/dev/null; then
    say "the manifests are NOT checked: that needs kube-apiserver and kubectl, or micromamba"
    exit 0
  fi
  say "installing Kubernetes $version from conda-forge in $downloads"
  micromamba create --yes --quiet --prefix "$downloads" --override-channels --channel conda-forge \
    "kubernetes-server=$version" "kubernetes-client=$version" >&2
fi

scratch=$(mktemp -d)
servers=()

clean_up() {
  local i
  for ((i = ${#servers[@]} - 1; i >= 0; --i)); do
    kill "${servers[i]}" 2>/dev/null || true
    wait "${servers[i]}" || true
  done
  rm -rf "$scratch"
}
trap clean_up EXIT

# Nothing of the caller's environment gets to these two: no kubeconfig, proxy or credential.
serve() {
  env -i PATH="$PATH" timeout --kill-after=2 "$lifetime" "$@" >"$scratch/$1.log" 2>&1 &
  servers+=($!)
}

kube() {
  env -i PATH="$PATH" HOME="$scratch" kubectl --kubeconfig="$scratch/kubeconfig" "$@"
}

start_api_server() {
  local etcd_port peer_port api_port token
  read -r etcd_port peer_port api_port < <(python3 -c '
import socket
held = [socket.create_server(("127.0.0.1", 0)) for _ in range(3)]
print(*(each.getsockname()[1] for each in held))')
  local etcd=http://127.0.0.1:$etcd_port peer=http://127.0.0.1:$peer_port
  token=$(openssl rand -hex 16)
  echo "$token,check,1,system:masters" >"$scratch/tokens.csv"
  openssl ecparam -name prime256v1 -genkey -noout -out "$scratch/accounts.key"
  cat >"$scratch/kubeconfig" <<EOF
current-context: check
contexts: [{name: check, context: {cluster: check, user: check, namespace: posed}}]
users: [{name: check, user: {token: "$token"}}]
clusters:
  - name: check
    cluster: {server: "https://127.0.0.1:$api_port", certificate-authority: apiserver.crt}
EOF

  serve etcd --data-dir="$scratch/etcd" --listen-client-urls="$etcd" \
    --advertise-client-urls="$etcd" --listen-peer-urls="$peer" \
    --initial-advertise-peer-urls="$peer" --initial-cluster="default=$peer"
  serve kube-apiserver --etcd-servers="$etcd" --bind-address=127.0.0.1 --secure-port="$api_port" \
    --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --cert-dir="$scratch" \
    --service-cluster-ip-range=10.0.0.0/24 --authorization-mode=RBAC --anonymous-auth=false \
    --token-auth-file="$scratch/tokens.csv" --service-account-issuer=check \
    --service-account-key-file="$scratch/accounts.key" \
    --service-account-signing-key-file="$scratch/accounts.key"
  until kube get --raw=/readyz --request-timeout=5s &>/dev/null; do
    if ! kill -0 "${servers[0]}" 2>/dev/null || ! kill -0 "${servers[1]}" 2>/dev/null; then
      tail -n 20 "$scratch"/*.log >&2
      fail "the API server did not become ready"
    fi
    sleep 1
  done
}

dry_run() {
  kube apply --dry-run=server --validate=strict --warnings-as-errors --filename=- "$@"
}

# Pod Security only warns of a StatefulSet. It is pods that it refuses.
pod_of() {
  local spec
  spec=$(dry_run --output=jsonpath='{.items[?(@.kind=="StatefulSet")].spec.template.spec}')
  echo '{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "posed-0"}, "spec": '"$spec}"
}

# must_refuse WHAT PART-OF-THE-REASON
must_refuse() {
  local reply
  if reply=$(dry_run 2>&1); then fail "$1 was accepted"; fi
  [[ $reply == *"$2"* ]] || fail "$1 was refused for another reason: $reply"
  say "refused, as it should be: $1"
}

start_api_server
kube create namespace posed >/dev/null
kube label namespace posed pod-security.kubernetes.io/{enforce,warn}=restricted >/dev/null
kube create serviceaccount default >/dev/null # No controller is running to make it.

for variant in single cluster; do
  manifests=$(kube kustomize "deploy/kubernetes/$variant")
  dry_run <<<"$manifests"
  pod=$(pod_of <<<"$manifests")
  dry_run <<<"$pod"
done

must_refuse "a misspelt field" 'unknown field' <<<"${manifests/readinessProbe/readynessProbe}"
must_refuse "a pod that may run as root" 'forbidden: violates PodSecurity "restricted' \
  <<<"${pod/'"runAsNonRoot":true'/'"runAsNonRoot":false'}"
say "passed, on $(kube-apiserver --version)"
