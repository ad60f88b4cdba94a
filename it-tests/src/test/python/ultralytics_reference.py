"""Writes checkpoints and Ultralytics' outputs for them, which UltralyticsParityTest compares with ours.

ultralytics_reference.py OUTPUT_DIRECTORY MODEL...
A model is a checkpoint file, or a name such as yolo11m-seg, which gets random weights.
"""

import pathlib
import shutil
import sys

import torch
from safetensors.torch import save_file
from ultralytics.nn.tasks import DetectionModel, SegmentationModel


def write_random_checkpoint(model_name: str, images: torch.Tensor, checkpoint_file: pathlib.Path) -> None:
    model_type = SegmentationModel if model_name.endswith("-seg") else DetectionModel
    model = model_type(f"{model_name}.yaml", nc=3, verbose=False)
    # The test images set the running statistics, so that activations neither vanish nor explode.
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0
            module.weight.uniform_(0.2, 0.6)
            module.bias.normal_(0, 0.2)
    model.train()(images)
    torch.save({"model": model.half()}, checkpoint_file)


def write_outputs(image: torch.Tensor, checkpoint_file: pathlib.Path) -> None:
    model = torch.load(checkpoint_file, weights_only=False)["model"].float().eval()
    branches = model(image)[1]
    branches = branches.get("one2one", branches)
    head = model.model[-1]
    tensors = {
        "image": image,
        "raw": torch.cat([branches[key] for key in ("boxes", "scores", "mask_coefficient") if key in branches], 1),
    }
    if "proto" in branches:
        tensors["prototypes"] = branches["proto"]
    head.xyxy, head.end2end, was_end2end = False, False, head.end2end
    tensors["boxes"] = head._inference(branches)[0, :4].T
    head.end2end = was_end2end
    save_file({name: value.contiguous() for name, value in tensors.items()}, checkpoint_file.with_suffix(".safetensors"))
    # DFL's bin indices are frozen weights there, and constants here.
    parameters = model.fuse(verbose=False).named_parameters()
    checkpoint_file.with_suffix(".count").write_text(str(sum(p.numel() for name, p in parameters if ".dfl." not in name)))


torch.manual_seed(0)
torch.set_grad_enabled(False)
# Coarse random blocks make the deep feature maps vary, which uniform noise does not.
test_images = (torch.rand(4, 3, 96, 160) + torch.nn.functional.interpolate(torch.rand(4, 3, 3, 5), scale_factor=32)) / 2
for argument in sys.argv[2:]:
    output_file = pathlib.Path(sys.argv[1], pathlib.Path(argument).stem + ".pt")
    if argument.endswith(".pt"):
        shutil.copyfile(argument, output_file)
    else:
        write_random_checkpoint(argument, test_images, output_file)
    write_outputs(test_images[:1], output_file)
