#include "../../common/identity.h"
