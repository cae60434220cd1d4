/* Kernel names that a person can read. */
#ifndef KERNPIPE_NAMES_SHORT_H
#define KERNPIPE_NAMES_SHORT_H

#include "base/symbol.h"

/* The function's own identifier and, for a generic wrapper, the functor inside. Worked out once per name. */
symbol name_short(symbol name);

#endif
