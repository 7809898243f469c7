#pragma once
#include <acme/edge.h>
struct Node {
  void release();
};
