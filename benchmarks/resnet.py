"""The time and memory to certify that softmax enforces sum(y) = 1 for a ResNet-18 on 224 x 224 images.

It needs torch, onnxscript, safetensors and huggingface_hub. The weights are timm's resnet18.a1_in1k (Apache 2.0).
"""

import json
import sys
import tempfile
from collections import OrderedDict
from pathlib import Path

from harness import run, table

# A process of its own, since a child's peak memory counts what its parent held.
if sys.argv[1:2] == ["export"]:
    import torch
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file
    from torch import nn

    class Block(nn.Module):
        def __init__(self, inputs, width):
            super().__init__()
            stride = width // inputs
            self.conv1, self.bn1 = nn.Conv2d(inputs, width, 3, stride, 1, bias=False), nn.BatchNorm2d(width)
            self.conv2, self.bn2 = nn.Conv2d(width, width, 3, 1, 1, bias=False), nn.BatchNorm2d(width)
            shortcut = nn.Conv2d(inputs, width, 1, stride, bias=False), nn.BatchNorm2d(width)
            self.downsample = nn.Sequential(*shortcut[: 2 * (stride > 1)])

        def forward(self, x):
            return (self.bn2(self.conv2(self.bn1(self.conv1(x)).relu())) + self.downsample(x)).relu()

    layers = OrderedDict(conv1=nn.Conv2d(3, 64, 7, 2, 3, bias=False), bn1=nn.BatchNorm2d(64), relu=nn.ReLU())
    layers["maxpool"] = nn.MaxPool2d(3, 2, 1)
    for i, (inputs, width) in enumerate([(64, 64), (64, 128), (128, 256), (256, 512)], start=1):
        layers[f"layer{i}"] = nn.Sequential(Block(inputs, width), Block(width, width))
    layers.update(pool=nn.AdaptiveAvgPool2d(1), flatten=nn.Flatten(), fc=nn.Linear(512, 1000), softmax=nn.Softmax(1))
    net = nn.Sequential(layers).eval()
    net.load_state_dict(load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")))
    torch.onnx.export(net, (torch.zeros(1, 3, 224, 224),), sys.argv[2], verbose=False)
    sys.exit()

with tempfile.TemporaryDirectory() as folder:
    model, certificate = Path(folder, "resnet18.onnx"), Path(folder, "certificate.json")
    run([sys.executable, __file__, "export", model])
    if not model.exists():
        sys.exit(f"the export failed; see why with: python {__file__} export resnet18.onnx")
    command = [Path(sys.executable).with_name("analytic-check")]
    question = ["--constraint", "sum(y) = 1", "--box", "-3:3", "--timeout", "600"]
    output, *audit = run([*command, "audit", model, *question, "--certificate", certificate, "--json"])
    answers = ", ".join(f"{kind} {answer['verdict']}" for kind, answer in json.loads(output).items())
    output, *verify = run([*command, "verify", certificate])
    rows = [["audit", answers, *audit], ["verify", output.split()[0], *verify]]
    table(["command", "result", "CPU seconds", "peak MB"], [[*row[:2], *map(round, row[2:])] for row in rows])
    print(f"The certificate has {certificate.stat().st_size / 1e6:.0f} MB.")
