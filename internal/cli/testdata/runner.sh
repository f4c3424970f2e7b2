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
	echo "$(date +%s%N) $*" >>"$ROOT/leaves"
	cat >"$ROOT/leave-input"
	while [ -e "$ROOT/slow-drain" ]; do
		echo "joinery: drain: evicting pods" >&2
		sleep 0.05
	done
	[ ! -e "$ROOT/no-quorum" ] || { echo "joinery-runner: etcd would lose its quorum; bring the others back" >&2 && exit 1; }
	rm -rf "$ROOT/var/lib/joinery/"* "$ROOT/etc/joinery" "$ROOT/etc/kubernetes" "$ROOT/active"
	echo sum >"$ROOT/var/lib/joinery/left"
	echo "it has left"
	;;
esac
