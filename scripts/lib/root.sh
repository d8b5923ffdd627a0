# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Debian systems of any architecture, made without running any of their code.

# This machine's release, so that its compilers and the packages that it builds fit.
root_suite() {
	if [[ $(host_release ID) == debian ]]; then
		host_release VERSION_CODENAME
	else
		echo bookworm
	fi
}

# record_package ROOT DEB: enter it in dpkg's database, as installed.
record_package() {
	local database=$1/var/lib/dpkg deb=$2 name

	name=$(dpkg-deb --field "$deb" Package)
	[[ $(dpkg-deb --field "$deb" Multi-Arch) != same ]] ||
		name+=:$(dpkg-deb --field "$deb" Architecture)
	sed 's|^[.]||; s|/$||; s|^$|/.|' >"$database/info/$name.list"
	dpkg-deb --info "$deb" shlibs >"$database/info/$name.shlibs" 2>/dev/null || true
	printf '%s\nStatus: install ok installed\n\n' "$(dpkg-deb --field "$deb")" \
		>>"$database/status"
}

# unpack_root ROOT ARCH PACKAGE...: with all that they depend on.
unpack_root() {
	local root=$1 arch=$2 deb
	shift 2

	mkdir -p "$root"/{.debs,usr/{bin,lib,sbin},var/lib/dpkg/{info,updates}}
	ln -s usr/{bin,lib,sbin} "$root"
	echo 1 >"$root/var/lib/dpkg/info/format"
	(cd "$root/.debs" && debian_apt "$(root_suite)" "$arch" install --download-only -y "$@")
	for deb in "$root"/.debs/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -xv --keep-directory-symlink -C "$root" |
			record_package "$root" "$deb"
	done
	rm -r "$root/.debs"
}

fetch_sysroot() {
	local root=$1 link

	unpack_root "$root" "$2" libcapstone-dev libdw-dev libelf-dev libiberty-dev libzstd-dev \
		zlib1g-dev
	find "$root" -lname '/*' | while read -r link; do
		ln -sfn "$root$(readlink "$link")" "$link"
	done
}

# sysroot ARCH: print a folder for gcc's --sysroot, with the libraries that we link.
sysroot() {
	cached "root/sysroot-$(root_suite)-$1-$(recipe fetch_sysroot unpack_root record_package)" \
		"Downloading Debian's $1 libraries" fetch_sysroot "$1"
}

# copy_checkout FOLDER: without its history, or what a build has left.
copy_checkout() {
	rsync --recursive --links --perms --exclude-from="$TOP/.gitignore" --exclude=/.git \
		"$TOP/" "$1/"
}
