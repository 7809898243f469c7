#pragma once
#include <moss/text/utf8.h>
#include <google/reed/stem.h>  // expect: external-include subject=google/reed/stem.h
