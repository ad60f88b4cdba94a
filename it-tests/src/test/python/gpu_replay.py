"""Replays the TorchScript that gpu-export.sh wrote: one training step and one inference.

Without a GPU it runs the step on the meta device, where a tensor left on the host or an operator
that synchronizes is an error, and compares the fp32 scripts' results on the CPU. With a GPU it
forbids synchronization, compares the results in fp32 and bf16, and times the step.
It needs PyTorch 2.7 or later and safetensors.
"""

import argparse
import io
import json
import statistics
import sys
import time
import zipfile
from collections.abc import Callable

import safetensors.torch
import torch
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes
from torch.utils._pytree import tree_leaves

PARAMETERS = "flat/updated"
IMAGE = "input/image"

# Max |result - expected| / |expected|. At random weights, bf16 rounding changes which
# cells are matched, and a first optimizer step is about the sign of each gradient.
TOLERANCES = {
    "fp32": {"losses": 1e-3, "gradient": 0.02, "update": 0.1, "inference": 1e-3},
    "bf16": {"losses": 0.05, "gradient": 0.5, "update": 0.9, "inference": 0.05},
}


class Replay:
    """The variables and scripts of one precision on one device, called as the torch engine does."""

    def __init__(self, archive: zipfile.ZipFile, precision: str, device: str) -> None:
        self.archive = archive
        self.precision = precision
        self.manifest = json.loads(archive.read("manifest.json"))
        stored_tensors = safetensors.torch.load(archive.read("tensors.safetensors"))
        self.host_tensors = {name: value.float() for name, value in stored_tensors.items()}
        image_size = self.manifest["size"]
        pixels = torch.frombuffer(bytearray(archive.read("images.rgb")), dtype=torch.uint8)
        self.host_tensors[IMAGE] = pixels.view(-1, image_size, image_size, 3)
        self.device_marker = torch.empty((), device=device)
        self.variables = {
            name: value.to(device, copy=True)
            for name, value in self.host_tensors.items()
            if not name.startswith(("input/", "expected/"))
        }
        self.variables[PARAMETERS].requires_grad_()
        self.float_upload = self.load_script("float-upload")
        self.image_upload = self.load_script("image-upload")

    def load_script(self, name: str) -> torch.jit.ScriptModule:
        return torch.jit.load(io.BytesIO(self.archive.read(f"{self.precision}/{name}.pt")))

    def upload_input(self, name: str, image_count: int | None) -> torch.Tensor:
        value = self.host_tensors[name][:image_count] if name == IMAGE else self.host_tensors[name]
        if self.device_marker.is_cuda:
            return (self.image_upload if name == IMAGE else self.float_upload)([self.device_marker, value])[0]
        # The upload scripts pin memory, which needs a GPU.
        if name == IMAGE:
            value = value.permute(0, 3, 1, 2) / 255
        with _disable_current_modes():
            return value.to(self.device_marker.device)

    def compile_program(self, mode: str, image_count: int | None = None) -> Callable[[], dict[str, torch.Tensor]]:
        program = self.manifest["programs"][f"{self.precision}/{mode}"]
        with torch.no_grad():
            weights = [self.variables[name] for name in program["setupArguments"]]
            setup_outputs = self.load_script(f"{mode}-setup")([self.device_marker, *weights])
        script = self.load_script(mode)

        def run_program() -> dict[str, torch.Tensor]:
            arguments = [
                self.upload_input(name, image_count) if name.startswith("input/") else self.variables[name]
                for name in program["arguments"]
            ]
            with torch.set_grad_enabled(mode == "TRAIN"):
                return dict(zip(program["outputs"], script([self.device_marker, *arguments, *setup_outputs])))

        return run_program

    def measure_error(self, name: str, result: torch.Tensor, baseline: torch.Tensor | None = None) -> float:
        stride = self.manifest["strides"][name]
        expected = self.host_tensors[f"expected/{name}"]
        difference = result.detach().float().cpu().flatten()[::stride] - expected
        scale = expected if baseline is None else expected - baseline[::stride]
        return (difference.norm() / scale.norm()).item()


class HostTensorCheck(TorchDispatchMode):
    """Counts the operators that mix host tensors into a computation on the meta device."""

    def __init__(self) -> None:
        super().__init__()
        self.operator_count = 0
        self.violations: set[str] = set()

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        self.operator_count += 1
        operands = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
        # A kernel takes a host scalar by value.
        if any(t.is_meta for t in operands) and any(t.is_cpu and t.dim() > 0 for t in operands):
            self.violations.add(str(operator))
        return operator(*args, **(kwargs or {}))


def check_on_meta(archive: zipfile.ZipFile, precision: str) -> bool:
    replay = Replay(archive, precision, "meta")
    run_backward, run_update = replay.compile_program("TRAIN"), replay.compile_program("UPDATE")
    with HostTensorCheck() as check:
        run_backward()
        summary = run_update()["summary"]
    print(f"meta {precision}: {check.operator_count} operators, host operands in {sorted(check.violations)}")
    try:
        replay.compile_program("INFER", image_count=1)()
        print("the check is ineffective: inference synchronizes, but raised no error")
        return False
    except RuntimeError as error:
        if "nonzero" not in str(error):
            raise
    return summary.is_meta and check.operator_count > 0 and not check.violations


def compare_results(replay: Replay) -> bool:
    run_backward, run_update = replay.compile_program("TRAIN"), replay.compile_program("UPDATE")
    run_inference = replay.compile_program("INFER", image_count=1)
    parameters = replay.variables[PARAMETERS]
    if parameters.is_cuda:
        torch.cuda.set_sync_debug_mode("error")
    run_backward()
    gradient = parameters.grad.clone()
    summary = run_update()["summary"]
    if parameters.is_cuda:
        torch.cuda.set_sync_debug_mode("default")
    expected = replay.host_tensors["expected/summary"][:-1]
    errors = {
        "losses": (summary.cpu()[:-1] / expected - 1).abs().max().item(),
        "gradient": replay.measure_error("gradient", gradient),
        "update": replay.measure_error("parameters", parameters, replay.host_tensors[PARAMETERS]),
        "inference": max(replay.measure_error(name, value) for name, value in run_inference().items()),
    }
    print(f"{parameters.device} {replay.precision}: relative errors", {k: float(f"{v:.2g}") for k, v in errors.items()})
    return all(error <= TOLERANCES[replay.precision][name] for name, error in errors.items())


def time_step(replay: Replay) -> None:
    run_backward, run_update = replay.compile_program("TRAIN"), replay.compile_program("UPDATE")
    step_seconds = []
    for _ in range(60):
        start = time.perf_counter()
        run_backward()
        run_update()["summary"].cpu()
        step_seconds.append(time.perf_counter() - start)
    print(
        f"{torch.cuda.get_device_name()} {replay.precision}: {1000 * statistics.median(step_seconds[10:]):.1f} ms",
        f"for a step of {len(replay.host_tensors[IMAGE])} images, uploads included;",
        f"peak {torch.cuda.max_memory_allocated() / 1e9:.1f} GB",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=zipfile.ZipFile)
    archive = parser.parse_args().archive
    torch._C._set_graph_executor_optimize(False)
    check_results = []
    if torch.cuda.is_available():
        for precision in TOLERANCES:
            replay = Replay(archive, precision, "cuda")
            with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
                check_results.append(compare_results(replay))
            torch.cuda.reset_peak_memory_stats()
            time_step(replay)
    else:
        check_results += [check_on_meta(archive, precision) for precision in TOLERANCES]
        check_results.append(compare_results(Replay(archive, "fp32", "cpu")))
    print("passed" if all(check_results) else "FAILED")
    sys.exit(0 if all(check_results) else 1)


if __name__ == "__main__":
    main()
