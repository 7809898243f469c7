import grimp

from headerlint.engine.cache.versions import RECORDER_CODE


def test_cached_compiles_are_keyed_by_all_the_code_that_the_engine_imports():
    graph = grimp.build_graph("headerlint", cache_dir=None)
    imported = graph.find_upstream_modules("headerlint.engine", as_package=True)
    imported |= graph.find_upstream_modules("headerlint.frontend", as_package=True)
    assert {name.split(".")[1] for name in imported if "." in name} <= set(RECORDER_CODE)
