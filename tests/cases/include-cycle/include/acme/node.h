#pragma once
#include <acme/graph.h>
struct Node { Graph* owner; };  // expect: compile-error subject=Graph message=cycle affected=acme/graph.h
