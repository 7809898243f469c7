#pragma once
size_t used();  // expect: not-self-contained subject=size_t affected=acme/api.h,acme/detail/used.h
