"""Small models written in ONNX's text syntax, and their comparison with a runtime."""

import numpy as np
import onnx
import onnx.parser
import onnxruntime
import pytest
from onnx.reference import ReferenceEvaluator
from oracle import evaluate

from analytic_check.readers.onnx_model import read_model

TYPES = {"float": np.float32, "double": np.float64, "float16": np.float16}


class Workshop:
    def __init__(self, folder):
        self.folder, self.path = folder, folder / "model.onnx"

    def model(self, body, inputs="float[1,6] x", opset=18, outputs="float[] y", functions="", **tensors):
        """A tuple among the tensors is the shape of random floats, and a list holds integers."""
        header = f'<ir_version: 10, opset_import: ["" : {opset}, "ai.onnx.ml" : 1, "local" : 1]>'
        model = onnx.parser.parse_model(
            f"{header} g ({inputs}) => ({outputs}) {{ {body.replace(';', ' ')} }} {functions}"
        )
        random, kind = np.random.default_rng(1), TYPES.get(inputs.split("[")[0], np.float32)
        for name, value in tensors.items():
            if isinstance(value, tuple):
                value = random.normal(size=value).astype(kind)
            value = np.asarray(value, kind if isinstance(value, float) else None)
            model.graph.initializer.append(onnx.numpy_helper.from_array(value, name))
        return model

    def save(self, model):
        self.path.write_bytes(model.SerializeToString())
        return self.path

    def read(self, *args, **options):
        return read_model(self.save(self.model(*args, **options)))

    def check(self, *args, **options):
        return self.check_file(self.save(self.model(*args, **options)))

    def check_file(self, path, reference=False, tolerance=1e-4):
        """Read the model, and compare it with a runtime on each row of some random batches."""
        model, proto = read_model(path), onnx.load(path)
        runtime = ReferenceEvaluator(proto) if reference else _session(path)
        random, defined = np.random.default_rng(2), 0
        for scale in (0.3, 1, 3):
            feeds = {info.name: _random_tensor(info, random, scale) for info in proto.graph.input}
            with np.errstate(all="ignore"):
                result = runtime.run(None, feeds)[-1]
            result = [list(row.values()) for row in result] if isinstance(result, list) else result
            batch = max([len(value) for value in feeds.values() if value.ndim > 1], default=1)
            samples = np.hstack([value.reshape(batch, -1) for value in feeds.values()])
            assert model.inputs == samples.shape[1]
            for x, expected in zip(samples.tolist(), np.reshape(result, (batch, -1)), strict=True):
                found = np.array(evaluate(model.output, x, digits=20), float)
                np.testing.assert_allclose(found, expected.astype(float), rtol=tolerance, atol=tolerance, strict=True)
                defined += np.isfinite(found).sum()
        assert defined
        return model


def _session(path):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def _random_tensor(info, random, scale):
    declared = info.type.tensor_type
    shape = [dim.dim_value or 1 for dim in declared.shape.dim]
    return np.asarray(random.normal(0, scale, shape), onnx.helper.tensor_dtype_to_np_dtype(declared.elem_type))


@pytest.fixture
def workshop(tmp_path):
    return Workshop(tmp_path)
