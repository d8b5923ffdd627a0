# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Packages that this machine itself needs.

# shellcheck disable=SC2034 # the callers choose among these
{
	BUILD_PACKAGES=(
		binutils-aarch64-linux-gnu binutils-arm-none-eabi bzip2 cpio debian-archive-keyring
		device-tree-compiler dpkg-dev gcc gcc-aarch64-linux-gnu kmod libc6-dev
		libc6-dev-arm64-cross libcapstone-dev libdw-dev libelf-dev libfdt-dev libglib2.0-dev
		libiberty-dev libpixman-1-dev libzstd-dev make ninja-build patch pkgconf python3
		python3-venv rsync xz-utils zlib1g-dev
	)
	# A part of those.
	CHECK_PACKAGES=(
		binutils-arm-none-eabi device-tree-compiler dpkg-dev gcc gcc-aarch64-linux-gnu
		libc6-dev libcapstone-dev libdw-dev libelf-dev libiberty-dev libzstd-dev linux-perf
		make python3 rsync zlib1g-dev
	)
	KERNEL_BUILD_PACKAGES=(bc bison flex libssl-dev)
	TEST_PACKAGES=(dt-schema gcc-arm-none-eabi linux-perf libdevel-nytprof-perl openocd)
	LINT_PACKAGES=(dt-schema perl python3-docutils shellcheck sparse)
}

host_release() {
	# shellcheck source=/dev/null
	(. /etc/os-release && printf '%s\n' "${!1:-}")
}

# apt_install PACKAGE...: those that are missing, on any distribution with apt.
apt_install() {
	local package states missing=() as_root=()

	states=$(dpkg-query -Wf ' ${Package}:${db:Status-Status}' "$@" 2>/dev/null) || true
	for package; do
		[[ $states == *" $package:installed"* ]] || missing+=("$package")
	done
	((${#missing[@]})) || return 0

	say "these packages are missing and will be installed: ${missing[*]}"
	if ((EUID)); then
		as_root=(sudo)
		# Any password is asked for here, where the prompt is visible.
		sudo true || die "sudo failed; as root, run: apt-get install ${missing[*]}"
	fi
	step "Updating the package lists" "${as_root[@]}" apt-get update
	step "Installing packages" "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get install -y --no-install-recommends "${missing[@]}"
}

# host_install PACKAGE...: for work that also needs Debian's own archive.
host_install() {
	if [[ $(host_release ID) == debian ]]; then
		apt_install "$@"
	elif [[ -z ${DEBIAN_MIRROR:-} ]]; then
		die "set-up is automatic on Debian only. Use a Debian 12 or 13 container," \
			"or install apt, dpkg and your distribution's equivalents of: $*." \
			"Then set DEBIAN_MIRROR to the URL of a Debian mirror and run this again."
	fi
}
