# shellcheck shell=bash
# The steps that work in a clean Debian root. There, /release is the folder of all the steps.

cuda_home=${CUDA_HOME:-/usr/local/cuda}

# The mirror and the suite are by default those that this machine's apt uses.
debian_suite() {
    # shellcheck disable=SC1091
    echo "${DEBIAN_SUITE:-$(. /etc/os-release && echo "$VERSION_CODENAME")}"
}

debian_mirror() {
    # shellcheck disable=SC2016 # apt expands it
    echo "${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' "Codename: $(debian_suite)" \
        'Label: Debian' | sort -u | head -n 1)}"
}

bootstrap() {
    local suite mirror
    suite=$(debian_suite) mirror=$(debian_mirror)
    [ -n "$mirror" ] || fail "apt has no source for $suite: set DEBIAN_MIRROR"
    base=${work:?}/cache/$suite
    [ ! -d "$base" ] || return 0
    rm -rf "$base.new"
    mkdir -p "$work"/cache/{debs,ccache,pip}
    unshare --mount debootstrap --variant=minbase --cache-dir="$work/cache/debs" \
        "$suite" "$base.new" "$mirror"
    echo force-unsafe-io >"$base.new/etc/dpkg/dpkg.cfg.d/unsafe-io"
    mv "$base.new" "$base"
}

# Makes $root, in the current folder.
new_root() {
    bootstrap
    root=$PWD/root
    cp -a "$base" "$root"
    mkdir "$root"/{release,cache}
    # pip must reach its index as it does from this machine.
    cp /etc/resolv.conf /etc/hosts /etc/ssl/certs/ca-certificates.crt "$root/etc"
    inside apt-get update -qq
}

# inside COMMAND...: runs it in $root, in the current folder. The mounts end with it. If $toolkit
# is set, that folder is lent as /usr/local/cuda.
inside() {
    local passed
    mapfile -t passed < <(env | grep -E '^(OMP_WAIT_POLICY|VOXPEAK_TEST_SCALE|PIP_INDEX_URL|\w+_proxy)=')
    # shellcheck disable=SC2016 # the inner shell expands these
    unshare --mount --pid --fork --kill-child sh -ec '
        root=$1 work=$2 toolkit=$3
        shift 3
        mount -t proc proc "$root/proc"
        mount --rbind /dev "$root/dev"
        mount --bind "$work/run" "$root/release"
        mount --bind "$work/cache" "$root/cache"
        mount --bind "$work/cache/debs" "$root/var/cache/apt/archives"
        [ -z "$toolkit" ] || mount --bind -o ro,X-mount.mkdir "$toolkit" "$root/usr/local/cuda"
        chroot "$root" "$@"' - "$root" "$work" "${toolkit:-}" \
        env -i --chdir="/release${PWD#"$work/run"}" "${passed[@]}" HOME=/root LC_ALL=C.UTF-8 \
        PATH=/usr/lib/ccache:/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive \
        CCACHE_DIR=/cache/ccache PIP_CACHE_DIR=/cache/pip PIP_CERT=/etc/ca-certificates.crt "$@"
}

apt_inside() {
    inside apt-get -y -qq --no-install-recommends "$@"
}

# Goes to the unpacked source of the packages, always at one path, which ccache needs.
enter_package_source() {
    local tarball=("$work"/run/tarball/voxpeak-*.tar.gz) version
    version=$(basename "${tarball[0]#*/tarball/voxpeak-}" .tar.gz)
    rm -rf "$work/run/debian"
    mkdir "$work/run/debian"
    cd "$work/run/debian" || exit
    cp "${tarball[0]}" "voxpeak_$version.orig.tar.gz"
    unpack source
    cp -a "$work/run/tarball/clone/debian" source
    cd source || exit
}

# make_packages ARGUMENT...: for dpkg-buildpackage. What it makes goes to the step's folder.
make_packages() {
    inside "${package_variables[@]}" dpkg-buildpackage --no-sign "$@"
    # That tag is for uploads to Debian itself.
    lintian --allow-root --display-info --fail-on error,warning \
        --suppress-tags initial-upload-closes-no-bugs ../*.changes
    mv ../*.deb "$results"
}

step_packages() {
    local results=$PWD package_variables=()
    new_root
    enter_package_source
    apt_inside build-dep ./
    apt_inside install ccache
    make_packages
    says '^libvoxpeak-dev libvoxpeak-io1 libvoxpeak1 voxpeak$' package_names "$results"
}

package_names() {
    (cd "$1" && printf '%s\n' *.deb) | grep -v dbgsym | cut -d _ -f 1 | LC_ALL=C sort | xargs
}

step_installed() {
    needs packages
    new_root
    apt_inside install ../packages/{libvoxpeak1,libvoxpeak-io1,voxpeak}_*.deb
    says '^recall' inside voxpeak demo
    [ -s voxpeak-demo/preview.png ]
    says 'module is not installed' inside voxpeak info

    apt_inside install ../packages/libvoxpeak-dev_*.deb gcc libc6-dev pkgconf
    local compiler
    for compiler in cc 'cc -static'; do
        inside CC="$compiler" sh ../tarball/clone/examples/check.sh \
            /usr/share/doc/libvoxpeak-dev/examples ../tarball/clone/README.md
    done
    inside dpkg-query --show >packages.txt
    inside ldd /usr/bin/voxpeak >libraries.txt
    ! grep -Ei 'cuda|nvidia' packages.txt libraries.txt || fail "the packages bring in CUDA"
}

step_cuda() {
    needs installed
    local results=$PWD root=$work/run/packages/root toolkit='' options=() package
    local package_variables=(DEB_BUILD_OPTIONS=nocheck "VOXPEAK_CUDA_ARCH=${VOXPEAK_CUDA_ARCH-90}")
    enter_package_source
    if [ -x "$cuda_home/bin/nvcc" ]; then
        toolkit=$cuda_home options=(--no-check-builddeps)
    else
        sed -i 's/ main$/ main non-free/' "$root/etc/apt/sources.list"
        inside apt-get update -qq
        apt_inside build-dep --build-profiles pkg.voxpeak.cuda ./
    fi
    make_packages --build-profiles=pkg.voxpeak.cuda,nocheck "${options[@]}"
    cd "$results" || exit
    says '^libvoxpeak-dev libvoxpeak-io1 libvoxpeak1 libvoxpeak1-cuda voxpeak$' package_names .
    for package in ../packages/*.deb; do
        cmp "$package" "${package##*/}" || fail "the profile changes ${package##*/}"
    done

    # With no toolkit in reach, the module loads, and gets as far as the driver.
    root=$work/run/installed/root toolkit=
    apt_inside install ./libvoxpeak1-cuda_*.deb
    says '^cuda:0 .*(driver|NVIDIA)' inside voxpeak info
    says '^recall' inside voxpeak demo
}

step_readme() {
    new_root
    git clone --quiet "$work/run/tarball/clone" voxpeak
    cd voxpeak || exit
    grep '^\./quickstart ' README.md >../commands.sh
    [ "$(wc -l <../commands.sh)" -eq 2 ] || fail "the README does not have two commands"
    inside sh -ex ../commands.sh
    [ -s build/demo/preview.png ]
    [ -f build/venv/requirements.txt ] || fail "the tests ran without their Python packages"
}
