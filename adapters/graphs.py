"""Writes an ONNX graph for a model of which only the weights are downloaded."""

from typing import Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

CONTRIB = "com.microsoft"
"""The domain of ONNX Runtime's own operators."""


class Graph:
    """Nodes and constants. Large constants go straight to a file, and are not kept in memory."""

    def __init__(self, tensors: BinaryIO) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._tensors = tensors

    def op(self, kind: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        """Add a node, and return its output's name. An input that is no name is a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def serialized(self, name: str, inputs: list[ValueInfoProto], output: str) -> bytes:
        """The contents of the graph's file, which must lie beside the file named `tensors`."""
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        model = helper.make_model(
            helper.make_graph(self.nodes, name, inputs, [result], self.constants),
            opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid(CONTRIB, 1)],
            ir_version=9,
        )
        return bytes(model.SerializeToString())

    def _constant(self, value: ArrayLike) -> str:
        array, name = np.asarray(value), f"constant{len(self.constants)}"
        if array.nbytes < 65536:
            self.constants.append(numpy_helper.from_array(array, name))
            return name
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, dims=array.shape, data_type=kind, data_location="EXTERNAL")
        place = {"location": "tensors", "offset": self._tensors.tell(), "length": array.nbytes}
        for key, where in place.items():
            tensor.external_data.add(key=key, value=str(where))
        self._tensors.write(array.tobytes())
        self.constants.append(tensor)
        return name
