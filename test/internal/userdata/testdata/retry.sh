#!/bin/sh
# Joins as Cluster API's retry script did: the early phases are each tried five times,
# the rest once, and a machine that fails is reset.
config=$1

give_up() {
	kubeadm reset --force
	exit "$1"
}

phase() {
	for _ in 1 2 3 4 5; do
		kubeadm join phase "$@" --config "$config" && return
		code=$?
		# 2 and 3 are kubeadm's codes for failed checks and for a bad configuration.
		if [ $code = 2 ] || [ $code = 3 ]; then break; fi
		sleep 15
	done
	give_up $code
}

phase preflight --ignore-preflight-errors=DirAvailable--etc-kubernetes-manifests
if grep -q controlPlane "$config"; then
	for part in download-certs certs kubeconfig control-plane; do
		phase control-plane-prepare $part
	done
fi
phase kubelet-start
kubeadm join --skip-phases=preflight,control-plane-prepare,kubelet-start --config "$config" || give_up $?
