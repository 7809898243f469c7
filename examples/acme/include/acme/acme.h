#pragma once

#include <acme/tensor.h>
#include <acme/io/reader.h>
#include <acme/trace.h>
