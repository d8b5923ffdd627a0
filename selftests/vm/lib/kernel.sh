# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2164 # common.sh has set -e
#
# Guest kernels. Each is a cache folder with Image, build (to compile modules
# against) and modules (its own: a guest loads those in modules/boot, in order).

# debian_depends SUITE ARCH PACKAGE PATTERN: what PACKAGE would bring in that matches.
debian_depends() {
	debian_apt "$1" "$2" install --simulate "$3" | awk '$1 == "Inst" { print $2 }' |
		grep -E "$4"
}

# Of this machine's own release, so that its compiler and kbuild tools fit.
fetch_debian_kernel() {
	local dir=$1 suite=$2 arch=$DEBIAN_ARCH packages kbuild headers release module number=10

	cd "$dir"
	mapfile -t packages < <(
		debian_depends "$suite" "$arch" "linux-image-$arch" \
			'^linux-(image|binary|modules)-[0-9]'
		debian_depends "$suite" "$arch" "linux-headers-$arch" '^linux-headers-[0-9]')
	kbuild=$(debian_depends "$suite" "$arch" "linux-headers-$arch" '^linux-kbuild-')
	debian_unpack "$dir/root" "$suite" "$arch" download "${packages[@]}"
	debian_unpack "$dir/root" "$suite" "$(dpkg --print-architecture)" download "$kbuild"

	headers=$(echo "$dir"/root/usr/src/linux-headers-*-"$arch")
	sed -i "s|/usr/src/|$dir/root/usr/src/|" "$headers/Makefile"
	ln -s "$headers" build
	mv root/boot/vmlinuz-* Image

	mkdir -p root/lib
	[[ -d root/lib/modules ]] || ln -s ../usr/lib/modules root/lib/
	release=$(ls root/lib/modules)
	/sbin/depmod -b root "$release"
	mkdir -p modules/boot
	/sbin/modprobe -C /dev/null -d "$dir/root" -S "$release" --show-depends -a \
		"$VIRTIO_MODULE" virtio_console configfs |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r module; do
		cp "$module" "modules/boot/$((number++))-${module##*/}"
	done
	find modules -name '*.xz' -exec unxz {} +
	rm -rf root/lib/modules root/usr/lib/modules
}

fetch_linux_source() {
	local dir=$1 suite=$2 package=$3 arch

	cd "$dir"
	arch=$(dpkg --print-architecture)
	if [[ $package == linux-source ]]; then
		package=$(debian_apt "$suite" "$arch" download --print-uris "$package" |
			sed -En 's/.* linux-source_([0-9]+\.[0-9]+).*/linux-source-\1/p')
	fi
	debian_unpack "$dir/root" "$suite" "$arch" download "$package"
	mkdir linux
	tar -xf root/usr/src/linux-source-*.tar.* -C linux --strip-components=1
	rm -r root
}

# Of a version that the suite keeps only as a source package.
fetch_old_linux_source() {
	local dir=$1 suite=$2 series=$3 version

	cd "$dir"
	debian_apt "$suite" source check
	version=$(/usr/lib/apt/apt-helper cat-file "$CACHE/apt/$suite-source"/lists/*_Sources* |
		awk -v series="^${series}[.-]" '$1 == "Package:" { package = $2 }
			package == "linux" && $1 == "Version:" && $2 ~ series { print $2 }')
	[[ $version ]] || die "$suite no longer has the source of Linux $series"
	debian_apt "$suite" source source --download-only "linux=${version##*$'\n'}"
	mkdir linux
	tar -xf linux_*.orig.tar.xz -C linux --strip-components=1
	rm linux_*
}

# linux_source VERSION: print the path of the source of one of these.
linux_source() {
	local fetch=fetch_linux_source from dir

	case $1 in
	6.1) from=(bookworm linux-source-6.1) ;;
	6.1.4) fetch=fetch_old_linux_source from=(bookworm 6.1.4) ;;
	6.18) fetch=fetch_old_linux_source from=(trixie-backports 6.18) ;;
	6.12) from=(trixie linux-source-6.12) ;;
	latest) from=(trixie-backports linux-source) ;;
	esac
	dir=$(cached "linux/source-$1-$(recipe "$fetch")" \
		"Downloading the source of Linux $1" "$fetch" "${from[@]}")
	printf '%s\n' "$dir/linux"
}

# configure_kernel OBJECTS SOURCE CONFIG...
configure_kernel() {
	local objects=$1 source=$2 option name
	shift 2

	mkdir -p "$objects"
	# An option's last value stands.
	awk -F= '/^CONFIG_/ { line[$1] = $0 } END { for (name in line) print line[name] }' "$@" \
		>"$objects/wanted.config"
	"${CROSS_MAKE[@]}" -C "$source" O="$objects" \
		KCONFIG_ALLCONFIG="$objects/wanted.config" allnoconfig
	grep '^CONFIG_.*=[ym]$' "$objects/wanted.config" | while read -r option; do
		name=${option#CONFIG_}
		# Options come and go between versions.
		grep -qx "$option" "$objects/.config" ||
			! grep -rqxE --include='Kconfig*' "(menu)?config ${name%=*}" "$source" ||
			die "this kernel cannot have $option"
	done
}

# build_kernel_with OBJECTS FOLDER SOURCE CONFIG...
build_kernel_with() {
	local objects=$1 dir=$2

	configure_kernel "$objects" "${@:3}"
	mkdir "$dir/modules"
	"${CROSS_MAKE[@]}" -C "$objects" "${KERNEL_MAKE_ARGS[@]}" "$KERNEL_IMAGE" modules
	cp "$objects/arch/$KERNEL_ARCH/boot/$KERNEL_IMAGE" "$dir/Image"
	find "$objects" -name '*.ko' -exec cp -t "$dir/modules" {} +
	ln -s "$objects" "$dir/build"
}

# The objects live outside the result, so an interrupted build resumes.
build_kernel() {
	build_kernel_with "$1.objects" "$@"
}

# choose_kernel WORD: print what --kernel WORD means: a name, or a source's absolute path.
choose_kernel() {
	local name=${1,,} source

	if [[ $name != */* && ($name =~ ^(debian|6\.1|6\.12|latest)$ ||
		-f $VM/config/$name.config) ]]; then
		printf '%s\n' "$name"
		return
	fi
	[[ -e $1 ]] || die "there is no '$1' kernel: choose debian, 6.1, 6.12, latest or debug," \
		"or the folder of a kernel's source"
	source=$(realpath -- "$1")
	check_kernel_source "$source"
	printf '%s\n' "$source"
}

# guest_kernel KERNEL: print the folder of a kernel that choose_kernel has given.
guest_kernel() {
	local version=$1 configs=("$VM/config/$KERNEL_ARCH.config") suite source

	case $1 in
	debian)
		suite=$(host_release VERSION_CODENAME)
		[[ $(host_release ID) == debian ]] || suite=bookworm
		cached "linux/debian-$suite-$DEBIAN_ARCH-$(recipe fetch_debian_kernel)" \
			"Downloading Debian's $DEBIAN_ARCH kernel" fetch_debian_kernel "$suite"
		return
		;;
	/*)
		own_kernel "$1" "${configs[0]}"
		return
		;;
	6.1 | 6.12 | latest) ;;
	*) version=6.12 configs+=("$VM/config/$1.config") ;;
	esac

	[[ -f ${configs[0]} ]] || die "the $KERNEL_ARCH guest has only Debian's kernel"
	source=$(linux_source "$version")
	cached "linux/$1-$(digest "${configs[@]}")" "Building Linux ($1)" \
		build_kernel "$source" "${configs[@]}"
}

prepare_headers() {
	configure_kernel "$1/build" "${@:2}"
	"${CROSS_MAKE[@]}" -C "$1/build" modules_prepare
}

# compiled_modules VERSION: print a folder with our modules, which cannot be loaded:
# the kernel is only configured, so nothing checks which symbols it exports.
compiled_modules() {
	local config=$VM/config/$KERNEL_ARCH.config source headers

	source=$(linux_source "$1")
	headers=$(cached "linux/headers-$1-$(digest "$config")" "Configuring Linux $1" \
		prepare_headers "$source" "$config")
	KBUILD_MODPOST_WARN=1 guest_modules "$headers"
}
