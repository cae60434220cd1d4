/* Identifiers that a kernel generator made by spelling out its whole configuration. */
#ifndef KERNPIPE_NAMES_GENERATED_H
#define KERNPIPE_NAMES_GENERATED_H

#include "names/signature.h"

/* CuTe DSL joins module, class and argument types into one identifier. Leaves the class as the function. */
void generated_unwrap(struct signature *signature);
/* Appends the identifier, or if its generator is known, the parts that tell its variants apart. */
void generated_abridge(struct buf *out, struct text identifier);

#endif
