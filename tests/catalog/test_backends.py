import pytest

from headerlint.catalog.backends import load_backends
from headerlint.errors import SettingsError


@pytest.mark.parametrize(
    ("path", "marked"),
    [
        ("c10/cuda/Stream.h", ["cuda"]),
        ("ATen/CUDAGraph.h", ["cuda"]),
        ("c10d/ProcessGroupNCCL.hpp", ["cuda"]),
        ("a/cuDNNHandle.h", ["cuda"]),
        ("a/kernel.cuh", ["cuda"]),
        ("vec/sve256_float.h", ["arm"]),
        ("a/x86_64/copy.h", ["x86"]),
        ("a/relationship.h", []),
        ("a/barracuda.h", []),
        ("a/cube.h", []),
        ("a/hann_window.h", []),
        ("a/float_power.h", []),
        ("a/Alarm.h", []),
    ],
)
def test_marks_are_whole_words(path: str, marked: list[str]) -> None:
    assert [name for name, b in load_backends().items() if b.is_marked(path)] == marked


def test_an_include_guard_is_no_backend_guard() -> None:
    macros = ["USE_C10D_NCCL", "__CUDACC__", "ACME_CUDA_EVENT_H_", "TORCH_CUDA_API", "USE_GLOO"]
    assert list(filter(load_backends()["cuda"].has_guard, macros)) == macros[:2]


def test_a_users_table_adds_to_a_built_in() -> None:
    cuda = load_backends({"cuda": {"marks": ["accel"]}})["cuda"]
    assert (cuda.title, cuda.is_marked("a/accel/b.h"), cuda.is_marked("nccl.h")) == (
        "CUDA",
        True,
        True,
    )
    assert not load_backends()["cuda"].is_marked("a/accel/b.h")


@pytest.mark.parametrize(
    ("tables", "problem"),
    [
        ({"NPU": {}}, "cannot name a backend"),
        ({"npu": {"mark": ["a"]}}, "unknown key 'backends.npu.mark'"),
        ({"npu": {"marks": [""]}}, "empty word"),
        ({"npu": {"uses": ["kuda"]}}, "unknown backend 'kuda'"),
    ],
)
def test_a_bad_table_is_refused_by_name(tables: dict, problem: str) -> None:
    with pytest.raises(SettingsError, match=problem):
        load_backends(tables)
