#!/bin/sh
# Stands in for the runner on an sshtest machine. It is done as soon as it is run, unless /hold has the status to show.
done=$ROOT/var/lib/joinery/done
case $1 in
run)
	[ ! -e "$ROOT/hold" ] || exit 0
	mkdir -p "$ROOT/var/lib/joinery" "$ROOT/etc/kubernetes"
	touch "$ROOT/etc/kubernetes/kubelet.conf"
	echo "it is a node" >"$done"
	rm -f "$ROOT/active"
	;;
status)
	cat "$ROOT/hold" 2>/dev/null || if [ -e "$done" ]; then
		echo '{"state":"done","step":"","message":"it is a node","advice":""}'
	else
		echo '{"state":"running","step":"","message":"not started","advice":""}'
	fi
	;;
leave)
	# /released makes it the first release's, which prints sentences.
	if [ -e "$ROOT/released" ]; then
		case $* in *--json* | *--drained*) echo "joinery-runner: flag provided but not defined" >&2 && exit 2 ;; esac
		stopping='joinery: stop: removing pods' refusal='joinery-runner: etcd would lose its quorum; bring the others back' left='it has left'
	else
		stopping='{"state":"running","step":"stop","message":"removing pods","advice":""}'
		refusal='{"state":"stopped","step":"check","message":"etcd would lose its quorum","advice":"bring the others back","kind":"failed","reason":"QuorumNeeded"}'
		left='{"state":"done","step":"","message":"it has left","advice":""}'
	fi
	echo "$(date +%s%N) $*" >>"$ROOT/leaves"
	while [ -e "$ROOT/slow-stop" ]; do
		echo "$stopping"
		sleep 0.05
	done
	[ ! -e "$ROOT/no-quorum" ] || { echo "$refusal" && exit 1; }
	(cd "$ROOT/var/lib/joinery" && rm -f done journal.json may-found leaving)
	rm -rf "$ROOT/etc/joinery" "$ROOT/etc/kubernetes" "$ROOT/var/lib/kubelet" "$ROOT/run/joinery/cloned" "$ROOT/active"
	echo sum >"$ROOT/var/lib/joinery/left"
	echo "$left"
	;;
esac
