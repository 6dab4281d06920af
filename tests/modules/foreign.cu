/* The file that opens a GPU, which tests/modules/local.am compiles for another card. */
#include "cuda/engine.cu"
