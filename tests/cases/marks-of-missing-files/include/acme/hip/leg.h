#pragma once
#include <acme/hip/socket.h>  // expect: unshipped-include subject=acme/hip/socket.h
