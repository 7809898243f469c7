from headerlint.cxx.macro_state import Action, MacroChange, macro_changes
from headerlint.cxx.spellings import has_name, looks_like_cxx, may_add_to_std, weak_names

CODE = """\
#define API(x) \\
    inline x
#undef API
#pragma pop_macro ( "min" )
#pragma weak hook
#ifdef __cplusplus
namespace std {}
#endif
"""


def test_each_change_of_a_macro_is_read():
    *of_api, of_min = macro_changes(CODE)
    assert [(each.line, each.action, each.body.split()) for each in of_api] == [
        (1, Action.DEFINE, ["inline", "x"]),
        (3, Action.UNDEFINE, []),
    ]
    assert macro_changes(CODE, "min") == [of_min] == [MacroChange(4, "min", Action.RESTORE)]


def test_a_comment_says_nothing():
    def read(text):
        found = (macro_changes(text), weak_names(text), has_name(text, "__cplusplus"))
        return [*found, looks_like_cxx(text), may_add_to_std(text)]

    assert all(read(CODE))
    assert not any(read(f"/*\n{CODE}*/\n"))
