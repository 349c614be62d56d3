# Keeps the run history in the home, whoever starts Dagster. The checkout's dagster.yaml is a copy of the package's.
storage:
  custom:
    module: yt_assets.defs.instance
    class: HomeStorage
telemetry:
  enabled: false
nux:
  enabled: false
# Runs log events and print nothing, and capturing output would swallow the CLI's progress bars.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
run_queue:
  max_concurrent_runs: 4
  dequeue_interval_seconds: 1
  tag_concurrency_limits:
    - key: yt/lane
      value:
        applyLimitPerUniqueValue: true
      limit: 1
retention:
  sensor:
    purge_after_days:
      skipped: 1
      success: 7
      failure: 7
  schedule:
    purge_after_days: 30
