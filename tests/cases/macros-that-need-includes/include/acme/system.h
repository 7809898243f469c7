#pragma once
#define ACME_FIELDS acme_watcher watcher;
