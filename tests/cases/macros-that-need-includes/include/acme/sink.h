#pragma once
#include <acme/log.h>
void acme_flush();
