# shellcheck shell=bash
# The manual as a site.

# Sphinx takes a dead link, or a declaration that it cannot parse, for a warning, and a warning fails.
step_manual() {
    apt_install python3-venv
    build --disable-static CFLAGS=-O0
    make manual
    local page
    for page in index search docs/tutorial; do
        [ -s "site/$page.html" ] || fail "the site lacks $page.html"
    done
    grep -q 'id="c.vxp_find_peaks"' site/docs/c-reference.html || fail "the C reference is empty"
    grep -q 'id="voxpeak.find_peaks"' site/docs/python-reference.html ||
        fail "the Python reference is empty"
}
