#pragma once
#define ACME_PICK(fast, plain) plain
