# Adds up the individual results in Automake's .trs files.
$1 == ":test-result:" {
    if ($2 == "PASS")
        passed++
    else if ($2 == "SKIP")
        skipped++
    else
        failed++
}

END {
    printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
}
