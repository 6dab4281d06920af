/* The CPU back end, as the core sees it. */
#ifndef VXP_CPU_CPU_H
#define VXP_CPU_CPU_H

#include "shared/backend.h"

extern const vxp_backend vxp_cpu_backend;

#endif
