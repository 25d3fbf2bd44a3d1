"""ONNX Runtime with its telemetry off. No other module may import ``onnxruntime``."""

import os
from typing import Any

# From 1.29, the import stores a device id and starts an uploader, and only this variable prevents that.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

# A host program may have imported it first. That uploader cannot be stopped, but it gets no event of ours.
onnxruntime.disable_telemetry_events()


def session(graph: bytes) -> Any:
    options = onnxruntime.SessionOptions()
    # A small model's operations are too short to split, so whole batches run side by side instead.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # Shapes change with every call.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
