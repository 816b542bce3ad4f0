"""Serves RapidOCR's two models on standard input and output, until the input ends.

A request is a line of JSON, {"task": "detect" | "recognise", "sizes": [[width, height], ...]},
and then the RGBA pixels of each image. A reply is a line of JSON with a result for each image.
"""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, BinaryIO

# Before ONNX Runtime loads: its official builds send telemetry by default.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import cv2
import numpy as np
import onnxruntime
import rapidocr
from rapidocr.ch_ppocr_rec import TextRecInput

MODELS = Path(rapidocr.__file__).parent / "models"


def load() -> Any:
    onnxruntime.disable_telemetry_events()
    cv2.setNumThreads(1)
    return rapidocr.RapidOCR(
        params={
            "Global.log_level": "error",
            # Images are read side by side, which wastes less than threads within one.
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
            # Given a path, RapidOCR never downloads a model.
            "Det.model_path": str(MODELS / "PP-OCRv6_det_small.onnx"),
            "Rec.model_path": str(MODELS / "PP-OCRv6_rec_small.onnx"),
            # The caller chooses the scale, and short lines are not padded.
            "Det.limit_side_len": 32,
            "Rec.rec_img_shape": [3, 48, 48],
        }
    )


def read_image(source: BinaryIO, width: int, height: int) -> np.ndarray:
    pixels = np.frombuffer(source.read(4 * width * height), np.uint8)
    return cv2.cvtColor(pixels.reshape(height, width, 4), cv2.COLOR_RGBA2BGR)


def main() -> None:
    # Whatever a library prints must not pass for a reply.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    engine = load()
    detector, recogniser = engine._load_det_model(), engine._load_rec_model()

    def detect(image: np.ndarray) -> list[Any]:
        boxes = detector(image).boxes
        return [] if boxes is None else boxes.tolist()

    def recognise(image: np.ndarray) -> dict[str, Any]:
        line = recogniser(TextRecInput(img=image))
        return {"text": line.txts[0], "score": line.scores[0]}

    tasks = {"detect": detect, "recognise": recognise}
    with ThreadPoolExecutor(int(sys.argv[1])) as threads:
        while header := sys.stdin.buffer.readline():
            request = json.loads(header)
            images = [read_image(sys.stdin.buffer, *size) for size in request["sizes"]]
            print(json.dumps(list(threads.map(tasks[request["task"]], images))), file=replies, flush=True)


main()
