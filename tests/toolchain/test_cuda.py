import sys

import pytest

from headerlint.errors import ToolchainError
from headerlint.toolchain import cuda
from headerlint.toolchain.cuda import cuda_dirs

SDK = {"include/cuda_runtime.h": "", "include/crt/host_config.h": ""}


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    """A machine with no CUDA but what the test puts there."""
    monkeypatch.setattr(cuda, "_USUAL_HOMES", (tmp_path / "toolkit",))
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("CUDA_HOME", raising=False)
    monkeypatch.delenv("CUDA_PATH", raising=False)
    monkeypatch.setattr(sys, "path", [str(tmp_path / "site")])


def found(tmp_path, home=None):
    return [folder.path.relative_to(tmp_path).as_posix() for folder in cuda_dirs(home)]


def test_no_sdk_is_an_error_that_says_how_to_get_one():
    with pytest.raises(ToolchainError) as refused:
        cuda_dirs(None)
    assert "pip install" in refused.value.hint


def test_a_toolkit_gets_cudnn_from_a_wheel(tree, tmp_path):
    tree(SDK | {"include/cccl/cub/cub.cuh": ""}, under="toolkit")
    tree({"nvidia/cudnn/include/cudnn.h": ""}, under="site")
    assert found(tmp_path) == [
        "toolkit/include",
        "site/nvidia/cudnn/include",
        "toolkit/include/cccl",
    ]


def test_the_sdk_may_be_spread_over_wheels(tree, tmp_path):
    tree({"nvidia/cuda_runtime/include/cuda_runtime.h": ""}, under="site")
    with pytest.raises(ToolchainError):
        cuda_dirs(None)
    tree({"nvidia/cuda_nvcc/include/crt/host_config.h": ""}, under="site")
    assert found(tmp_path) == ["site/nvidia/cuda_nvcc/include", "site/nvidia/cuda_runtime/include"]


def test_a_named_sdk_is_never_swapped_for_another(tree, tmp_path, monkeypatch):
    tree(SDK, under="toolkit")
    monkeypatch.setenv("CUDA_HOME", str(tmp_path / "typo"))
    with pytest.raises(ToolchainError, match="typo is no CUDA SDK"):
        cuda_dirs(None)
    assert found(tmp_path, tree(SDK, under="mine")) == ["mine/include"]


def test_a_toolkit_in_the_systems_include_folder_is_not_used(tree):
    tree(SDK | {"include/stdio.h": ""}, under="toolkit")
    with pytest.raises(ToolchainError):
        cuda_dirs(None)
