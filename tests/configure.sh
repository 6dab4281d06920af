#!/bin/sh
# What configure makes of an nvcc and of the GPUs in sight. Scripts stand in for both.
top=$(cd "${srcdir:?}" && pwd) || exit
if [ -f "$top/config.status" ]; then
    echo "1..0 # SKIP the source folder is itself configured"
    exit
fi
work=$(mktemp -d) || exit
trap 'rm -r "$work"' EXIT
cd "$work" || exit

# This nvcc refuses any source that names $LACKS.
cat >nvcc <<'SCRIPT'
#!/bin/sh
case $1 in
--list-gpu-code) printf 'sm_%s\n' 52 60 61 70 75 80 86 89 90 ;;
--dryrun) echo "#\$ LIBRARIES= -L$PWD" ;;
*) ! grep -q "$LACKS" conftest.cu &&
    echo 'int launch(void) { return 0; }' | $CC -c -x c -o conftest-cuda.o - ;;
esac
SCRIPT
cat >nvidia-smi <<'SCRIPT'
#!/bin/sh
echo "$CARDS"
SCRIPT
chmod +x nvcc nvidia-smi
echo '!<arch>' | tee libcudart_static.a >libstdc++.a

# expect NAME LACKS CARDS SUMMARY, with the arguments that pip and quickstart give.
expect() {
    PATH=$work:$PATH LACKS=$2 CARDS=$3 NVCC=$work/nvcc "$top/configure" --quiet --config-cache \
        --no-create --with-cuda=auto --with-cuda-arch=native >log 2>&1
    if grep -q "CUDA module  *$4" log; then
        echo "ok - $1"
    else
        sed 's/^/# /' log
        echo "not ok - $1"
    fi
}

echo "1..3"
expect "an nvcc that is too old is left out, with the reason" block_merge_sort 9.0 'no: .*CUDA 11.6'
expect "a GPU gets code of its own" nothing 8.6 'yes: .* architectures 86$'
expect "with no GPU in sight, every generation does" nothing 'No devices were found' \
    'yes: .* architectures 60 70 80 90$'
