# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Completion for extpmu. The commands and their options come from "extpmu help".
# Where nothing is offered, bash offers file names.

_extpmu() {
	local tool=$1 word=$2 words='' i

	for ((i = 2; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- ]] || continue
		COMPREPLY=()
		((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$word")
		return
	done

	if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help && $COMP_CWORD == 2 ]]; then
		words=$("$tool" help 2>/dev/null | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p')
		((COMP_CWORD == 2)) || words+=' help --help --version'
	elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD+1}" == *" --tasks ="?(" ")"$word" ]]; then
		# Bash makes a word of the equals sign.
		words='auto memory contextidr'
	elif [[ $word == -* ]]; then
		words="--help $("$tool" help "${COMP_WORDS[1]}" 2>/dev/null |
			grep -oE '[[ ]--?[a-zA-Z][a-z-]*' | cut -c2- | sort -u)"
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _extpmu extpmu
