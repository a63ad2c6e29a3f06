# For `promtool test rules`. The instance "bad" has every trouble, and "good" is just short of each.
rule_files: [../../deploy/prometheus/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="posed", instance="bad"}', values: 0x20}
      - {series: 'up{job="posed", instance="good"}', values: 1x20}
      - {series: 'up{job="other", instance="good"}', values: 0x20}
      - {series: 'posed_ready{instance="bad"}', values: 0x20}
      - {series: 'posed_ready{instance="good"}', values: 1x18 0 0}
      - {series: 'process_start_time_seconds{job="posed", instance="bad"}', values: 0+60x20}
      - {series: 'process_start_time_seconds{job="posed", instance="good"}', values: 0x10 660x9}
      - {series: 'posed_worlds_unwritable{instance="bad"}', values: 1x20}
      - {series: 'posed_worlds_unwritable{instance="good"}', values: 0x20}
      - {series: 'posed_tick_duration_seconds_count{instance="bad"}', values: 0+3600x20}
      - {series: 'posed_tick_duration_seconds_count{instance="good"}', values: 0+3600x20}
      - {series: 'posed_tick_overruns_total{instance="bad"}', values: 0+200x20}
      - {series: 'posed_tick_overruns_total{instance="good"}', values: 0+160x20}
      - {series: 'posed_shedding_level{instance="bad"}', values: 1x20}
      - {series: 'posed_shedding_level{instance="good"}', values: 0x17 1 0 0}
      - {series: 'posed_subscriber_lag_seconds_bucket{instance="bad", le="0.5"}', values: 0+85x20}
      - {series: 'posed_subscriber_lag_seconds_bucket{instance="bad", le="1"}', values: 0+100x20}
      - {series: 'posed_subscriber_lag_seconds_bucket{instance="bad", le="+Inf"}', values: 0+100x20}
      - {series: 'posed_subscriber_lag_seconds_bucket{instance="good", le="0.5"}', values: 0+95x20}
      - {series: 'posed_subscriber_lag_seconds_bucket{instance="good", le="1"}', values: 0+100x20}
      - {series: 'posed_subscriber_lag_seconds_bucket{instance="good", le="+Inf"}', values: 0+100x20}
      - {series: 'posed_refusals_total{instance="bad", limit="actors"}', values: 0+1x20}
      - {series: 'posed_refusals_total{instance="good", limit="actors"}', values: 0x16 9x3}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="PosedDown", instance="bad"}', value: 1}
          - {labels: '{alertname="PosedNotReady", instance="bad"}', value: 1}
          - {labels: '{alertname="PosedRestarting", instance="bad"}', value: 1}
          - {labels: '{alertname="PosedCannotStore", instance="bad"}', value: 1}
          - {labels: '{alertname="PosedTicksOverrun", instance="bad"}', value: 1}
          - {labels: '{alertname="PosedShedding", instance="bad"}', value: 1}
          - {labels: '{alertname="PosedSubscribersLag", instance="bad"}', value: 1}
          - {labels: '{alertname="PosedAtALimit", instance="bad"}', value: 1}
