"""Finds CUDA's headers, for the configs that ask for them."""

import os
import shutil
import sys
from pathlib import Path

from headerlint.errors import ToolchainError
from headerlint.model.setup import Origin, SearchDir

_NEEDED = ("cuda_runtime.h", "crt/host_config.h")
_USUAL_HOMES = (Path("/usr/local/cuda"), Path("/opt/cuda"))
_HINT = (
    "Install a CUDA toolkit and name it with CUDA_HOME or the `cuda-home` setting, or install "
    "NVIDIA's headers beside headerlint: pip install 'cuda-toolkit[cudart,crt,cccl]'."
)


def has_cuda(folders: list[Path]) -> bool:
    return all(any((folder / name).is_file() for folder in folders) for name in _NEEDED)


def cuda_dirs(cuda_home: Path | None, beside: Path | None = None) -> list[SearchDir]:
    """The SDK that the user named, or else NVIDIA's wheels, or else an installed toolkit.

    `beside` is an installed package, whose own environment may hold the wheels.
    """
    named = cuda_home or os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH")
    if named:
        folders = _toolkit(Path(named)) or _wheels(Path(named))
        if not has_cuda(folders):
            missing = " and ".join(_NEEDED)
            raise ToolchainError(f"{named} is no CUDA SDK: it needs both {missing}.", _HINT)
    else:
        sites = [*([beside.parent, beside] if beside else []), *map(Path, filter(None, sys.path))]
        wheels = [folder for site in sites for folder in _wheels(site / "nvidia")]
        nvcc = shutil.which("nvcc")
        homes = (Path(nvcc).resolve().parent.parent, *_USUAL_HOMES) if nvcc else _USUAL_HOMES
        toolkit = next(filter(has_cuda, map(_toolkit, homes)), [])
        # cuDNN and NCCL are in no toolkit, so their wheels count beside one.
        folders = wheels if has_cuda(wheels) else [*toolkit, *wheels]
        if not has_cuda(folders):
            raise ToolchainError("This config needs CUDA's headers, and there are none.", _HINT)
    folders += [folder / "cccl" for folder in folders if (folder / "cccl").is_dir()]
    unique = dict.fromkeys(folder.resolve() for folder in folders)
    return [SearchDir(folder, Origin.SYSTEM, f"cuda{n}") for n, folder in enumerate(unique, 1)]


def _toolkit(home: Path) -> list[Path]:
    for folder in (*sorted(home.glob("targets/*/include")), home / "include", home):
        # A toolkit that is spread through /usr/include would bring every other library with it.
        if (folder / _NEEDED[0]).is_file() and not (folder / "stdio.h").exists():
            return [folder]
    return []


def _wheels(nvidia: Path) -> list[Path]:
    return sorted(nvidia.glob("*/include"))
