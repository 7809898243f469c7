#pragma once
#include <acme/ptr.h>
struct Node;
struct Edge {
  ~Edge() {}  // expect: not-self-contained subject=Node help="out of line"
  Ptr<Node> node;
};
