#pragma once
#define ACME_LANES 8
