#pragma once
struct Key {};
namespace std {
template <> struct hash<Key> {};  // expect: not-self-contained subject=std::hash help="<functional>"
}
