"""Writes an ONNX model. The ``onnx`` package could, but its import takes longer than all our start-up.

The format is a Protocol Buffers message, whose fields are numbered as in ``onnx.proto``.
"""

import struct
from collections.abc import Mapping, Sequence

import numpy as np

OPSET, IR_VERSION = 23, 11
FLOAT, INT64 = 1, 7
"""``TensorProto.DataType``"""

Value = int | float | str | bytes
_ATTRIBUTES: dict[type, tuple[int, int]] = {float: (2, 1), int: (3, 2), str: (4, 3)}
"""For each kind of attribute, the field of its value and its ``AttributeType``."""


def node(kind: str, inputs: Sequence[str], output: str, attributes: Mapping[str, Value]) -> bytes:
    described = [
        _message((1, name), (_ATTRIBUTES[type(value)][0], value), (20, _ATTRIBUTES[type(value)][1]))
        for name, value in attributes.items()
    ]
    return _message(*_each(1, inputs), (2, output), (4, kind), *_each(5, described))


def tensor(name: str, array: np.ndarray) -> bytes:
    kind, dtype = (FLOAT, "<f4") if array.dtype.kind == "f" else (INT64, "<i8")
    return _message(*_each(1, array.shape), (2, kind), (8, name), (9, array.astype(dtype).tobytes()))


def value_info(name: str, kind: int, shape: Sequence[int | None]) -> bytes:
    """None is a size that may vary."""
    sizes = [b"" if size is None else _message((1, size)) for size in shape]
    return _message((1, name), (2, _message((1, _message((1, kind), (2, _message(*_each(1, sizes))))))))


def model(
    nodes: Sequence[bytes], constants: Sequence[bytes], inputs: Sequence[bytes], outputs: Sequence[bytes]
) -> bytes:
    graph = _message(
        *_each(1, nodes), (2, "mt5"), *_each(5, constants), *_each(11, inputs), *_each(12, outputs)
    )
    return _message((1, IR_VERSION), (7, graph), (8, _message((1, ""), (2, OPSET))))


def _each(number: int, values: Sequence[Value]) -> list[tuple[int, Value]]:
    return [(number, value) for value in values]


def _message(*fields: tuple[int, Value]) -> bytes:
    """A field starts with its number and, in the low three bits, how its value is written."""
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(number: int) -> bytes:
    """A number that is not negative, seven bits to a byte. The high bit says that more follow."""
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
