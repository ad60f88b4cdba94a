"""torchvision_reference.py MODEL OUTPUT_DIRECTORY: saves random weights and the P3-P5 feature maps of one image."""
import sys

import torch
import torchvision
from safetensors.torch import save_file
from torchvision.models.feature_extraction import create_feature_extractor

model_name, output_directory = sys.argv[1:]
torch.manual_seed(1)
model = getattr(torchvision.models, model_name)().eval()
for norm in (module for module in model.modules() if isinstance(module, torch.nn.BatchNorm2d)):
    for tensor, center in ((norm.weight, 1), (norm.bias, 0), (norm.running_mean, 0), (norm.running_var, 1)):
        tensor.data.uniform_(center - 0.3, center + 0.3)
is_resnet = model_name.startswith("resnet")
# ShuffleNet's published files use the serialization format from before PyTorch 1.6.
torch.save(model.state_dict(), f"{output_directory}/weights.pth", _use_new_zipfile_serialization=is_resnet)

levels = {f"layer{n - 1}" if is_resnet else f"stage{n - 1}": f"p{n}" for n in (3, 4, 5)}
image = torch.rand(1, 3, 64, 96)
normalized_image = torchvision.transforms.functional.normalize(image, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
with torch.no_grad():
    save_file({"image": image, **create_feature_extractor(model, levels)(normalized_image)}, f"{output_directory}/levels.safetensors")
