#pragma once
#define LOG_NET_DOWN() ACME_LOG("down")
