#pragma once
#include <acme/port.h>
uint16_t listen_on();
