#include "../common/numbers.h"
