"""C++ that uses one declaration as a user would.

It spells only names and types. Which overload that is, how it is mangled, and whether it is inline
are left to the compiler under test, so a fault in our extractor cannot cancel itself out.
"""

from headerlint.cxx.name_index import NameIndex
from headerlint.model.mangling import Signature, signature
from headerlint.model.symbols import Need

PRELUDE = """
#include <new>
#include <type_traits>
#include <typeinfo>
#include <utility>
namespace probe {
template <class T> T any() { __builtin_trap(); }
template <class T> void keep(T*) {}
template <class Not, int> struct Argument {
  template <class T, class = std::enable_if_t<!std::is_base_of_v<T, Not>>>
  operator T&&() const { __builtin_trap(); }
};
template <class T, int... N> void make(std::integer_sequence<int, N...>) {
  if constexpr (std::is_constructible_v<T, Argument<T, N>...>)
    ::new (any<void*>()) T(Argument<T, N>()...);
  if constexpr (sizeof...(N) < 10) make<T>(std::make_integer_sequence<int, sizeof...(N) + 1>());
}
template <class T> void destroy() { any<T&>().T::~T(); }
template <class T> void make_and_destroy() {
  make<T>(std::integer_sequence<int>());
  if constexpr (std::is_destructible_v<T>) destroy<T>();
}
}
"""


def _is_class(scope: str, names: NameIndex) -> bool:
    found = names.namespaces(Signature("", scope).key.rpartition("::")[2])
    return bool(scope) and not any(d.qualified == scope for d in found)


def use_of(name: Signature, names: NameIndex, *, is_member: bool | None = None) -> str:
    """A statement that calls the function, or takes the address of the variable."""
    if name.special == "typeinfo":
        return f"probe::keep(&typeid({name.name}));"
    if name.special:
        return f"probe::make_and_destroy<{name.name}>();"
    if name.parameters is None:
        # A name with C linkage does not show its namespace.
        spelled = [d.qualified for d in names.declarations(name.leaf) if not name.scope]
        return f"probe::keep(&::{(spelled or [name.name])[0]});"
    arguments = ", ".join(f"probe::any<{type_}>()" for type_ in name.parameters if type_ != "...")
    if not (_is_class(name.scope, names) if is_member is None else is_member):
        # A friend operator is found only through its arguments.
        callee = name.leaf if name.leaf.startswith("operator") else f"::{name.name}"
        return f"(void){callee}({arguments});"
    if name.leaf.startswith("~"):
        return f"probe::destroy<{name.scope}>();"
    if name.leaf == Signature("", name.scope).key.rpartition("::")[2]:
        return f"::new (probe::any<void*>()) {name.scope}({arguments});"
    this = f"{name.scope} {name.qualifiers}{'' if '&' in name.qualifiers else '&'}"
    return f"(void)probe::any<{this}>().::{name.name}({arguments});"


def use_of_inline(need: Need, names: NameIndex) -> str | None:
    """A statement that uses the inline code; None for a template, whose arguments are unknown."""
    if need.implicit:
        return f"probe::make_and_destroy<{need.user}>();"
    return use_of(signature(need.user), names) if need.user.startswith("_Z") else None
