#!/bin/sh
# Stands in for the C suites in a build that has no Check, so that the totals show the gap.
echo "1..1"
echo "ok 1 - the C suites # SKIP built without Check"
