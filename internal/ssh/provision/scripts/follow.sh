# Prints the runner's status until nobody listens.
round=0
while :; do
	# The service first: if it had ended by then, the status is its last.
	service=
	[ $((round % 5)) != 4 ] || service=$(systemctl show --property=ActiveState,Job joinery.service | tr '\n' ' ')
	if [ -x "$runner" ]; then
		answer=$("$runner" status --json) || exit
		printf '@joinery status %s\n' "$answer" || exit
		case $answer in *'"state":"done"'* | *'"state":"stopped"'*) exit 0 ;; esac
	else
		printf '@joinery absent\n' || exit
	fi
	case $service in
	*Job=[1-9]*) ;;
	*ActiveState=inactive* | *ActiveState=failed*)
		echo "joinery.service is not running; see \`journalctl -u joinery\` on the host" >&2
		exit 1
		;;
	esac
	round=$((round + 1))
	sleep 0.5
done
