#pragma once
// status: fragment reason="#error"
#ifndef ACME_INSIDE
#error "Include acme/all.h"
#endif
