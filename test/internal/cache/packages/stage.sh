# shellcheck shell=bash disable=SC2016,SC2034,SC2153
# Lays each package's files out under /tmp/stage, as its publisher does. deb.sh or rpm.sh follows.
set -euo pipefail
gpg --batch --quiet --import /mnt/keys/*.secret
stage=/tmp/stage
units=usr/lib/systemd/system
kubernetes=/mnt/out/pkgs.k8s.io/core:/stable:/v${KUBERNETES%.*}
newer=${KUBERNETES%.*}.$((${KUBERNETES##*.} + 1))
# These are the real packages' dependencies. The last of 1.31 no longer ask for conntrack.
kubelet_needs="iptables, kubernetes-cni"
kubeadm_needs=
[[ $KUBERNETES != 1.31.* ]] || kubeadm_needs=cri-tools

# put PACKAGE PATH [MODE] takes the file from standard input.
put() { install -D -m "${3:-644}" /dev/stdin "$stage/$1/$2"; }

for name in kubelet kubeadm kubectl; do
	put "$name-$KUBERNETES" "usr/bin/$name" 755 <"/mnt/kubernetes/usr/bin/$name"
	# The newer release is only there to be passed over, and says so if it is not.
	printf '#!/bin/sh\necho "%s %s was installed, and not the version asked for" >&2\nexit 1\n' "$name" "$newer" |
		put "$name-$newer" "usr/bin/$name" 755
done

for version in "$KUBERNETES" "$newer"; do
	put "kubelet-$version" etc/kubernetes/manifests/.kubelet-keep </dev/null
	put "kubelet-$version" "$DEFAULTS/kubelet" <<<KUBELET_EXTRA_ARGS=
	put "kubelet-$version" $units/kubelet.service <<-EOF
		[Unit]
		Description=Kubernetes node agent
		Wants=network-online.target
		After=network-online.target
		StartLimitIntervalSec=0

		[Service]
		ExecStart=/usr/bin/kubelet
		Restart=always
		RestartSec=10

		[Install]
		WantedBy=multi-user.target
	EOF
	put "kubeadm-$version" $units/kubelet.service.d/10-kubeadm.conf <<-EOF
		[Service]
		EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
		EnvironmentFile=-/$DEFAULTS/kubelet
		ExecStart=
		ExecStart=/usr/bin/kubelet --config=/var/lib/kubelet/config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf \
		--bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf \$KUBELET_KUBEADM_ARGS \$KUBELET_EXTRA_ARGS
	EOF
done

put "cri-tools-$CRI_TOOLS" usr/bin/crictl 755 </mnt/containerd/crictl

cni=$(chroot /mnt/debian dpkg-query --show --showformat '${Version}' containernetworking-plugins | grep -o '^[0-9.]*')
put "kubernetes-cni-$cni" etc/cni/net.d/.kubernetes-cni-keep </dev/null
install -D -t "$stage/kubernetes-cni-$cni/opt/cni/bin" /mnt/debian/usr/lib/cni/{bridge,host-local,loopback,portmap,ptp}

install -D -t "$stage/containerd.io-$CONTAINERD/usr/bin" /mnt/containerd/{containerd,containerd-shim-runc-v2,ctr} /mnt/debian/usr/sbin/runc
put "containerd.io-$CONTAINERD" etc/containerd/config.toml <<<'disabled_plugins = ["cri"]'
put "containerd.io-$CONTAINERD" $units/containerd.service <<-EOF
	[Unit]
	Description=Container runtime
	After=network.target

	[Service]
	Type=notify
	ExecStartPre=-/sbin/modprobe overlay
	ExecStart=/usr/bin/containerd
	Delegate=yes
	KillMode=process
	Restart=always
	RestartSec=5
	TasksMax=infinity

	[Install]
	WantedBy=multi-user.target
EOF

# settings PACKAGE lists the files that a package manager must treat as the user's.
settings() { (cd "$stage/$1" && find . -path './etc/*' -type f ! -name '.*' -printf '/%P\n'); }
