#pragma once
#define ACME_PACKED
