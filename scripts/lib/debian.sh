# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Downloads from any Debian suite and architecture, through a private apt
# directory that leaves this machine's own set-up alone.

# The suite that QEMU and the guests' programs come from.
# shellcheck disable=SC2034
GUEST_SUITE=trixie

debian_mirror() {
	local mirror=${DEBIAN_MIRROR:-}

	# shellcheck disable=SC2016 # apt expands the field
	[[ $mirror ]] || mirror=$(apt-get indextargets --no-release-info \
		--format '$(REPO_URI)' "Release: $(host_release VERSION_CODENAME)" \
		'Component: main' | sed -n 1p)
	[[ $mirror ]] || die "apt knows no Debian mirror: set DEBIAN_MIRROR to the URL of one"
	printf '%s\n' "$mirror"
}

# debian_apt SUITE ARCH COMMAND ARG...: apt-get, downloading into the current
# folder. ARCH may be "source".
debian_apt() {
	local suite=$1 arch=$2 type=deb root mirror options
	shift 2

	root=$CACHE/apt/$suite-$arch
	mirror=$(debian_mirror)
	[[ $arch != source ]] || type=deb-src arch=$(dpkg --print-architecture)
	options=(
		-o "Dir::Etc::sourcelist=$root/sources.list" -o Dir::Etc::sourceparts=-
		-o Dir::Etc::preferences=- -o "Dir::Etc::preferencesparts=$root/lists/partial"
		-o "Dir::State::lists=$root/lists" -o Dir::State::status=/dev/null
		-o "Dir::State::extended_states=$root/extended_states"
		-o "Dir::Cache=$root" -o "Dir::Cache::archives=$PWD"
		-o "APT::Architecture=$arch" -o "APT::Architectures=$arch"
		-o APT::Default-Release= -o APT::Install-Recommends=false
		-o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true
		-o Acquire::Languages=none -o Acquire::Retries=3
	)
	mkdir -p "$root/lists/partial" partial
	(
		flock 9
		# Old lists name versions that have left the archive.
		if [[ -z $(find "$root" -maxdepth 1 -name updated -mmin -600) ]]; then
			printf '%s [signed-by=%s] %s %s main\n' "$type" \
				/usr/share/keyrings/debian-archive-keyring.gpg \
				"$mirror" "$suite" >"$root/sources.list"
			# Leaves out the hooks that update this machine's own databases.
			printf '#clear APT::Update;\n#clear Acquire::IndexTargets::deb::%s;\n' \
				DEP-11 >"$root/apt.conf"
			apt-get -c "$root/apt.conf" "${options[@]}" --error-on=any update
			touch "$root/updated"
		fi
		apt-get "${options[@]}" "$@"
	) 9>"$root/lock"
}

# debian_unpack FOLDER SUITE ARCH COMMAND ARG...: unpack what COMMAND fetches.
debian_unpack() {
	local dir=$1 deb
	shift

	mkdir -p "$dir/.debs"
	(cd "$dir/.debs" && debian_apt "$@")
	for deb in "$dir"/.debs/*.deb; do
		dpkg-deb -x "$deb" "$dir"
	done
	rm -r "$dir/.debs"
}
