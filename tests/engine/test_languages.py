import pytest


@pytest.mark.parametrize(
    ("text", "language", "compiles"),
    [
        ("int copy(char *restrict to, int new);\n", "c", True),
        ("#ifdef __cplusplus\n#error C only\n#endif\n", "c", True),
        ("void f(int new);\nmissing_t g(void);\n", "c", False),
        ('#ifdef __cplusplus\nextern "C"\n#endif\nvoid f(int new);\n', "c++", False),
        ("#ifdef __cplusplus\nMissing f();\n#endif\n", "c++", False),
        ("missing_t g(void);\n", "c++", False),
        ("int f(void);\n", "c++", True),
    ],
)
def test_only_headers_meant_for_c_are_compiled_as_c(text, language, compiles, tree, record):
    outcome = record(tree({"h.h": text})).outcomes["h.h"]
    assert (outcome.language, outcome.compiles) == (language, compiles)
