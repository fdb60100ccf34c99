"""TFLite's flatbuffers as a format."""

from __future__ import annotations

from passlens.inputs import Buffer
from passlens.ir import Module
from passlens.pipeline.formats import Format, Sample


class Flatbuffer(Format):
    name = "tflite"
    title = "TFLite model"

    def detect(self, sample: Sample) -> bool:
        return sample.data[4:8] == b"TFL3" and sample.binary

    def read_binary(self, data: Buffer, file: str) -> Module:
        from passlens.plugins.tflite.flatbuffer.reader import read_model

        return read_model(data, file)


FORMAT = Flatbuffer()
