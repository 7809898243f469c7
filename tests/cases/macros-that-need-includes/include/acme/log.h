#pragma once
namespace acme { void log(const char*); int size(); }
void acme_abort();
int count();
#define ACME_LOG(text) acme::log(text)
