#include <acme/api.h>
int acme::version() { return 2; }
