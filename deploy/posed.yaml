# The settings of posed.service. Each key is a flag of `posed --help`, without its dashes.
# After a change: systemctl restart posed
# Every user can read this file, so it names secrets and holds none.

listen: 127.0.0.1:7470

# The viewer, /metrics, /readyz and /livez.
#http: 127.0.0.1:7471

# On any address but loopback the daemon needs authentication. The unit copies these two keys from
# /etc/credstore.
#token-key-file: /run/credentials/posed.service/posed.token-key
#tls-key: /run/credentials/posed.service/posed.tls-key
#tls-cert: /etc/posed/tls.crt

# Acknowledge nothing that a power failure could take back.
#sync: true

#log-format: json
