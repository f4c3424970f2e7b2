# Runs `leave` to its end even if the connection drops: the loop outlives the listener, so the runner's writes never fail.
{
	# shellcheck disable=SC2086 # flags is several words
	"$runner" leave $flags </dev/null 2>&1
	echo "@joinery exit $?"
} | {
	trap '' PIPE
	while IFS= read -r line; do
		case $line in @joinery*) ;; *) line="@joinery line $line" ;; esac
		printf '%s\n' "$line" 2>/dev/null
	done
	exit 0
}
