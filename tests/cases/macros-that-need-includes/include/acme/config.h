#pragma once
#define ACME_NEW_WIDGET acme::Widget()
