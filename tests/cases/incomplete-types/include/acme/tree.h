#pragma once
#include <acme/fwd.h>
namespace acme {
struct Tree { Node root; };  // expect: not-self-contained subject=acme::Node help="<acme/node.h>"
inline int id(Node* node) { return node->id; }
}
