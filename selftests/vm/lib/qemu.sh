# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2164 # common.sh has set -e
#
# QEMU, from Debian's source, with our models. One build tree serves every
# version of the models, so a changed model costs a relink and no more, and every
# target, since most objects are common to all.

QEMU_TARGETS=(aarch64 sh4 x86_64)

QEMU_OPTIONS=(
	--without-default-features --without-default-devices --enable-tcg
	--enable-fdt=system --enable-pixman --disable-download
	--disable-install-blobs --disable-debug-info --disable-werror
	--disable-stack-protector --disable-qom-cast-debug --disable-pie
	--extra-ldflags=-no-pie --python=/usr/bin/python3 -Doptimization=1
	'--extra-cflags=-fzero-call-used-regs=skip -ftrivial-auto-var-init=uninitialized'
)

# Before GCC 12, the pragma also drops the two options that QEMU relies on.
HOT_PRAGMA='#pragma GCC optimize("O2", "wrapv", "no-strict-aliasing")'

fetch_qemu() {
	cd "$1"
	debian_apt "$GUEST_SUITE" source source --download-only qemu
	dpkg-source --no-check -x qemu_*.dsc source
	rm qemu_*
	debian_unpack "$1/meson" "$GUEST_SUITE" "$(dpkg --print-architecture)" download meson
}

# attach_models TREE: bring TREE/source up to date, touching only what changed.
attach_models() {
	local tree=$1 file hot

	mapfile -t hot < <(grep -v '^#' "$TOP/emulator/qemu/hot-files")
	mkdir -p "$tree/pristine"
	for file in "${hot[@]}" $(sed -n 's|^--- a/||p' "$TOP"/emulator/qemu/patches/*.patch); do
		[[ -e $tree/pristine/$file ]] ||
			(cd "$tree/source" && cp --parents "$file" "$tree/pristine")
	done
	rm -rf "$tree/patched"
	cp -r "$tree/pristine" "$tree/patched"
	cat "$TOP"/emulator/qemu/patches/*.patch |
		patch -d "$tree/patched" -p1 --no-backup-if-mismatch
	sed -i "1i $HOT_PRAGMA" "${hot[@]/#/$tree/patched/}"
	sync_tree "$tree/patched/" "$tree/source/"
	# QEMU's tree gets the models in one folder.
	sync_tree --delete "$TOP"/emulator/qemu/models/{*/,meson.build} "$tree/source/hw/extpmu/"
}

build_qemu() {
	local out=$1 tree=$2 wanted=$3 target targets='' devices=()

	exec 8>"$tree/lock"
	flock 8
	export PYTHONPATH=$tree/meson/usr/lib/python3/dist-packages
	attach_models "$tree"
	for target in "${QEMU_TARGETS[@]}"; do
		sync_tree "$TOP/emulator/qemu/$target.mak" \
			"$tree/source/configs/devices/$target-softmmu/extpmu.mak"
		targets+=,$target-softmmu
		devices+=("--with-devices-$target=extpmu")
	done

	mkdir -p "$tree/build"
	cd "$tree/build"
	if [[ ! -e configured ]]; then
		../source/configure "${QEMU_OPTIONS[@]}" "--target-list=${targets#,}" "${devices[@]}"
		touch configured
	fi
	ninja -j "$JOBS" "qemu-system-$wanted"
	cp "qemu-system-$wanted" "$out/qemu"
}

# qemu_binary TARGET: print the path of an up-to-date qemu-system-TARGET.
qemu_binary() {
	local key tree dir

	key=$({ recipe fetch_qemu; echo "$GUEST_SUITE ${QEMU_OPTIONS[*]} ${QEMU_TARGETS[*]}"; } |
		digest_text)
	tree=$(cached "qemu/tree-$key" "Downloading QEMU's source" fetch_qemu)
	dir=$(cached "qemu/$1-$key-$(digest "$TOP/emulator/qemu")" \
		"Building QEMU for $1" build_qemu "$tree" "$1")
	printf '%s\n' "$dir/qemu"
}
