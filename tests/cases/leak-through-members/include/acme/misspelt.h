#pragma once
#include <acme/context.h>
inline int id_of(const acme::Context& context) { return context.id; }  // expect: compile-error subject=acme::Context::id
