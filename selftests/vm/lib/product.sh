# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2164 # common.sh has set -e
#
# Our own code, built for a guest. Builds use a copy of the checkout, which so
# stays clean and may have spaces in its path, as Kbuild's folders may not.

# enter_copy NAME PATH...: update a copy of those parts of the checkout, and go there.
enter_copy() {
	local copy

	copy=$CACHE/work/$(digest_text <<<"$TOP $1")
	shift
	mkdir -p "$copy"
	exec 8>"$copy.lock"
	flock 8
	(cd "$TOP" && sync_tree --relative --delete --exclude-from=.gitignore --exclude=/out \
		"$@" "$copy/")
	cd "$copy"
}

# product NAME TITLE FUNCTION ARG PATH...: cache what FUNCTION makes of those PATHs.
product() {
	local name=$1 title=$2 build=$3 arg=$4 key
	shift 4

	key=$({ digest "${@/#/$TOP/}"; recipe "$build" make_selftests; echo "$arg"; } | digest_text)
	cached "product/$name-$key" "$title" build_product "$build" "$arg" "$@"
}

build_product() {
	enter_copy "$2 $3" "${@:4}"
	"$2" "$1" "$3"
}

build_modules() {
	local flags=-Werror

	# The sh headers of Linux 6.1 cause warnings of their own, which no option silences.
	[[ $KERNEL_ARCH != sh || ${2##*/} != *6.1-* ]] || flags=
	# So may those of a user's kernel.
	[[ ${2##*/} != own-* ]] || flags=
	"${CROSS_MAKE[@]}" KDIR="$2/build" W=1 KCFLAGS="$flags" modules
	find drivers -name '*.ko' -exec cp -t "$1" {} +
	"$TRIPLET-strip" --strip-debug "$1"/*.ko
}

# guest_modules KERNEL: print a folder with our modules for that kernel's folder.
guest_modules() {
	product modules "Building the modules" build_modules "$1" Kbuild Makefile drivers include
}

# build_test_module OUT "FOLDER KERNEL"
build_test_module() {
	"${CROSS_MAKE[@]}" -C "${2#* }/build" M="$PWD/${2%% *}" modules
	cp "${2%% *}"/*.ko "$1"
	"$TRIPLET-strip" --strip-debug "$1"/*.ko
}

# test_module FOLDER KERNEL_NAME: print the path of the module in that folder of selftests.
test_module() {
	local kernel dir

	kernel=$(guest_kernel "$2")
	dir=$(product "${1##*/}" "Building $1" build_test_module "selftests/$1 $kernel" \
		"selftests/$1")
	printf '%s\n' "$dir"/*.ko
}

# make_selftests USERLAND ARG...
make_selftests() {
	local sdk=$1/sdk/usr
	shift

	# The guest's libc is newer than the cross compiler's, and libelf needs it.
	"${CROSS_MAKE[@]}" -C selftests O="$PWD/out" CPPFLAGS="-isystem $sdk/include" \
		LDFLAGS="-L$sdk/lib/$TRIPLET -Wl,--allow-shlib-undefined" \
		${TEST_SUITES:+"SUITES=$TEST_SUITES"} "$@"
}

build_programs() {
	make_selftests "$2" programs
	cp -r out/bin "$1"
	[[ ! -d out/demo ]] || cp -r out/demo "$1"
}

# guest_programs USERLAND: print a folder with bin, for the guest's PATH, and demo.
guest_programs() {
	product programs "Building extpmu and the demo's firmware" build_programs "$1" \
		LICENSE emulator include tools selftests
}

build_tests() {
	make_selftests "$2" KSELFTEST="$(linux_source 6.12)/tools/testing/selftests" tests
	cp -r out/tests "$1"
}

# guest_tests: print a folder with tests, which holds all that they need.
guest_tests() {
	local userland

	userland=$(guest_userland)
	linux_source 6.12 >/dev/null
	product tests "Building the tests" build_tests "$userland" \
		Documentation/ABI emulator include selftests
}

install_host_tool() {
	make -j "$JOBS" -C tools O="$PWD/out" CFLAGS= PREFIX="$1" install
}

# host_tool: print a folder in which extpmu is installed for this machine.
host_tool() {
	product host-tool "Building extpmu for this machine" install_host_tool host include tools
}

build_unit_tests() {
	make -j "$JOBS" -C selftests/tool/unit O="$1" CC=gcc
	find "$1" -name '*.o' -delete
}

# unit_tests: print a folder with them, their firmware and tool/extpmu, under ASan and UBSan.
unit_tests() {
	product unit-tests "Building extpmu and its unit tests under ASan and UBSan" \
		build_unit_tests host emulator/firmware include selftests/tool/unit tools
}

# prepare_guest KERNEL: build whatever is missing or stale, and set qemu, kernel,
# userland, modules and programs to where it all is.
# shellcheck disable=SC2034
prepare_guest() {
	local qemu_job

	host_install "${BUILD_PACKAGES[@]}" "${ARCH_PACKAGES[@]}"
	[[ $1 == debian ]] || host_install "${KERNEL_BUILD_PACKAGES[@]}"
	use_toolchain

	# QEMU takes longest, and the downloads leave the processors idle.
	(trap - INT QUIT; arch_qemu >/dev/null) &
	qemu_job=$!
	kernel=$(guest_kernel "$1")
	userland=$(guest_userland)
	modules=$(guest_modules "$kernel")
	programs=$(guest_programs "$userland")
	wait "$qemu_job"
	qemu=$(arch_qemu)
}
