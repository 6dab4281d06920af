/* Every suite, in the order that they run. SUITE(name) stands for the array name_suite. */
SUITE(random)
