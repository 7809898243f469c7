#pragma once
#include <moss/io.h>  // expect: external-include subject=moss/io.h members=moss/io.h,moss/text/utf8.h affected=acme/load.h,acme/save.h help='["moss"]'
#include <google/fern/leaf.h>  // expect: external-include subject=google/fern/leaf.h help='["google/fern"]'
