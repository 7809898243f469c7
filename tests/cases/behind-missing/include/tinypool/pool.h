#pragma once
#include <workers/workers.h>  // expect: external-include subject=workers/workers.h severity=note
namespace acme { Shape shape_of_pool(); }
