#pragma once
FILE* sink();  // expect: not-self-contained subject=FILE affected=acme/api.h,tinyfmt/used.h
