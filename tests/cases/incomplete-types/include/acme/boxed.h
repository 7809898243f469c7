#pragma once
#include <acme/box.h>
#include <acme/fwd.h>
struct Boxed { acme::Box<acme::Node> box; };  // expect: not-self-contained subject=acme::Node
