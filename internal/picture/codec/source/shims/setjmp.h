// WASI has no longjmp, and the build has libtiff exit instead.
#include <stdlib.h>
