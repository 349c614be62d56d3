"""How speech models share the processor."""

import os
from pathlib import Path

import onnxruntime
import psutil

CORES = min(psutil.cpu_count(logical=False) or 1, os.cpu_count() or 1)
# Workers with a core each beat one worker on all cores by half. They share the weights, but each needs memory.
WORKERS = min(CORES, 4)


def open_shared_session(graph: Path) -> onnxruntime.InferenceSession:
    """For all workers at once. The cores that have no worker help whichever needs them."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1 + CORES - WORKERS
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = False  # each model would keep its peak, and the peaks would add up
    options.log_severity_level = 3
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
