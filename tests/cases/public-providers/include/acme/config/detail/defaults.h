#pragma once
#ifndef ACME_PACKED
#define ACME_PACKED
#endif
