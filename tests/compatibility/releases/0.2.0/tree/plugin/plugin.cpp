#include <acme/copy.h>
#include <acme/legacy.h>
