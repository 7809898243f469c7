#pragma once
#define ACME_INSIDE
#include <acme/detail/part.h>
#include <acme/shape.h>
#include <acme/forgot.h>
