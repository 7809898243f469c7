#pragma once
namespace acme { template <class T> struct List { int size() const; }; }
#include <acme/list-inl.h>
