# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2164 # common.sh has set -e
#
# busybox and perf from Debian's sources, for a guest that it has no binaries for.

BUSYBOX_OPTIONS=(
	STATIC LFS BUSYBOX FEATURE_INSTALLER SHOW_USAGE LONG_OPTS FEATURE_EDITING
	FEATURE_TAB_COMPLETION SH_IS_ASH ASH_ALIAS ASH_BASH_COMPAT ASH_CMDCMD ASH_ECHO ASH_GETOPTS
	ASH_INTERNAL_GLOB ASH_JOB_CONTROL ASH_PRINTF ASH_TEST FEATURE_SH_MATH FEATURE_SH_MATH_64
	FEATURE_TEST_64 FEATURE_FANCY_ECHO FEATURE_FANCY_HEAD FEATURE_FANCY_SLEEP
	FEATURE_FANCY_TAIL FEATURE_GREP_CONTEXT FEATURE_SORT_BIG FEATURE_TAR_CREATE
	FEATURE_TAR_GNU_EXTENSIONS FEATURE_FIND_TYPE FEATURE_MOUNT_FLAGS FLOAT_DURATION
	USE_BB_PWD_GRP USE_BB_CRYPT FEATURE_CMDLINE_MODULE_OPTIONS FEATURE_FIND_MAXDEPTH
	FEATURE_LS_SORTFILES FEATURE_READLINK_FOLLOW FEATURE_TR_CLASSES FEATURE_DMESG_PRETTY

	AWK BASENAME CAT CHMOD CMP CP CTTYHACK CUT DATE DD DEVMEM DIFF DIRNAME DMESG ECHO ENV EXPR
	FALSE FIND FREE GREP GZIP HEAD ID INSMOD KILL LN LS LSMOD MD5SUM MKDIR MKFIFO MKTEMP MOUNT
	MV NICE NPROC OD PASTE PIDOF POWEROFF PRINTF PS PWD READLINK REALPATH RM RMDIR RMMOD SED
	SEQ SETSID SHA256SUM SLEEP SORT SU SYSCTL TAIL TAR TASKSET TEE TEST TEST1 TIME TIMEOUT
	TOUCH TR TRUE UMOUNT UNAME UNIQ USLEEP WC WHICH XARGS YES
)

build_busybox() {
	local option

	cd "$1"
	debian_apt "$GUEST_SUITE" source source --download-only busybox
	dpkg-source --no-check -x busybox_*.dsc source
	cd source
	"${CROSS_MAKE[@]}" allnoconfig
	for option in "${BUSYBOX_OPTIONS[@]}"; do
		echo "s/^# CONFIG_$option is not set/CONFIG_$option=y/"
	done | sed -i -f - .config
	"${CROSS_MAKE[@]}" oldconfig < <(yes '')
	"${CROSS_MAKE[@]}" busybox
	mv busybox "$1"
	rm -r "$1"/{source,busybox_*}
}

# Without optimisation, which would cost more to build than it saves the tests.
build_perf() {
	# Outside the result, so that an interrupted build resumes.
	local objects=${1%-*}.objects

	mkdir -p "$objects"
	# The plug-ins cannot be static, and the outer Makefile would not pass that on.
	LDFLAGS=-static EXTLIBS=-latomic "${CROSS_MAKE[@]}" -C "$2/tools/perf" -f Makefile.perf \
		O="$objects" DEBUG=1 EXTRA_CFLAGS="-O0 -g0" WERROR=0 DLFILTERS= NO_AUXTRACE=1 \
		NO_JEVENTS=1 NO_LIBELF=1 NO_LIBPERL=1 NO_LIBPYTHON=1 NO_LIBTRACEEVENT=1 \
		NO_SHELLCHECK=1
	"$TRIPLET-strip" -o "$1/perf" "$objects/perf"
}

pack_userland() {
	cd "$1"
	mkdir -p root/{dev,etc,proc,root,sys,tmp,usr/{bin,lib}}
	chmod 1777 root/tmp
	ln -s usr/bin usr/lib root/
	printf '%s:x:%d:%d::/:/bin/sh\n' root 0 0 nobody 65534 65534 >root/etc/passwd
	cp "$2/busybox" "$3/perf" root/usr/bin/
	ln -s busybox root/usr/bin/sh
	pack root >initramfs
	rm -r root
}

# source_userland: print a folder with an initramfs.
source_userland() {
	local name=userland/$GUEST_SUITE-$DEBIAN_ARCH linux key busybox perf

	linux=$(linux_source 6.12)
	key=$({ recipe build_busybox; echo "${BUSYBOX_OPTIONS[*]}"; } | digest_text)
	busybox=$(cached "$name-busybox-$key" "Building busybox" build_busybox)
	perf=$(cached "$name-perf-$(recipe build_perf)" "Building perf" build_perf "$linux")
	key=$({ recipe pack_userland pack; echo "${busybox##*/} ${perf##*/}"; } | digest_text)
	cached "$name-$key" "Packing busybox and perf" pack_userland "$busybox" "$perf"
}
