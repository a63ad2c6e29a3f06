# Alert rules for daemons that Prometheus scrapes as the job "posed". See docs/operations.md.
groups:
  - name: posed
    rules:
      - alert: PosedDown
        expr: up{job="posed"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."

      - alert: PosedNotReady
        expr: posed_ready == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} takes no work. Its /readyz says why."

      - alert: PosedRestarting
        expr: changes(process_start_time_seconds{job="posed"}[15m]) > 2
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps restarting."

      - alert: PosedCannotStore
        expr: posed_worlds_unwritable > 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "Worlds on {{ $labels.instance }} stand still. Free the disk of its data folder."

      - alert: PosedTicksOverrun
        expr: rate(posed_tick_overruns_total[2m]) > 0.05 * rate(posed_tick_duration_seconds_count[2m])
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Over 5% of ticks on {{ $labels.instance }} are late. Add cores, or move worlds."

      - alert: PosedShedding
        expr: avg_over_time(posed_shedding_level[5m]) > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Streams on {{ $labels.instance }} are giving way to ticks."

      - alert: PosedSubscribersLag
        expr: histogram_quantile(0.9, rate(posed_subscriber_lag_seconds_bucket[2m])) > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A tenth of the frames on {{ $labels.instance }} are acknowledged 0.5 s late."

      - alert: PosedAtALimit
        expr: rate(posed_refusals_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps refusing at its limit on {{ $labels.limit }}."
