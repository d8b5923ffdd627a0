# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# What the A53's shell tests share.

# shellcheck source=selftests/lib/firmware.sh
. "$(dirname "$0")/../lib/firmware.sh"

stimulus() {
	(cd "$TESTS" && a53/stimulus "$@")
}
