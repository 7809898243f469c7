#pragma once
#include <acme/profiler/activity.h>  // expect: include-case subject=acme/profiler/activity.h help=acme/profiler/Activity.h
