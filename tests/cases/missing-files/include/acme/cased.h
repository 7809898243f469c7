#pragma once
#include <acme/profiler/activity.h>  // expect: include-case subject=acme/profiler/activity.h severity=error help=acme/profiler/Activity.h
