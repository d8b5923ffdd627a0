# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Reading the file "report", which has the plain output of extpmu top.

# shellcheck source=selftests/tool/common.sh
. "$(dirname "$0")/common.sh"

# figure LABEL: the number after it, in the first report.
figure() {
	sed -n "s/.*$1 \([^ %/]*\).*/\1/p" report | head -1
}

# share_of NAME: of a task or a function.
share_of() {
	awk -v name="$1" '$2 == name { print $1 + 0; exit }' report
}
