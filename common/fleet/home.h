/* For ssh.c alone. */
#include "config/home.h"
