# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2164 # common.sh has set -e
#
# The region suite's programs in C, C++, Rust and Go, from Debian's compilers. They are a
# product of their own, so that a change to another test does not build them again.

fetch_rust_library() {
	debian_unpack "$1" "$(root_suite)" "$DEBIAN_ARCH" download libstd-rust-dev
}

build_languages() {
	local from=$PWD/selftests/region/languages rust

	rust=$(cached "userland/rust-$DEBIAN_ARCH-$(/usr/bin/rustc -V | digest_text)" \
		"Downloading Rust's $DEBIAN_ARCH library" fetch_rust_library)
	mkdir "$1/languages"
	cd "$1/languages"
	"$TRIPLET-gcc" -O2 -g -Wall -Werror -freorder-blocks-and-partition \
		--param=case-values-threshold=4 -o calls "$from/calls.c" "$from/shapes.S"
	"$TRIPLET-g++" -O2 -Wall -Werror -static-libstdc++ -static-libgcc -o throws "$from/throws.cc"
	/usr/bin/rustc -O --sysroot "$rust/usr" --target "${TRIPLET/-/-unknown-}" \
		-C "linker=$TRIPLET-gcc" -C strip=debuginfo -C target-feature=+crt-static \
		"$from/panics.rs"
	GOCACHE=$CACHE/go GOARCH=$DEBIAN_ARCH CGO_ENABLED=0 /usr/bin/go build -ldflags=-w \
		"$from/goroutines.go"

	"$TRIPLET-nm" calls >calls.nm
	"$TRIPLET-objcopy" --only-keep-debug calls calls.debug
	"$TRIPLET-objcopy" --strip-all --add-gnu-debuglink=calls.debug calls calls-linked
	"$TRIPLET-strip" -o calls-stripped calls
	"$TRIPLET-strip" -o goroutines-stripped goroutines
}

# guest_languages: print the path of a folder named languages.
guest_languages() {
	local compiler=g++ dir

	[[ $TRIPLET == "$HOSTTYPE"-* ]] || compiler=g++-${TRIPLET//_/-}
	host_install "$compiler" golang-go rustc >&2
	dir=$(product languages "Building the programs in C, C++, Rust and Go" build_languages \
		"$TRIPLET" selftests/region/languages) || return
	echo "$dir/languages"
}
