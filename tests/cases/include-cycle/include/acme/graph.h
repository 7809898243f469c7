#pragma once
#include <acme/node.h>
struct Graph { int size; };
