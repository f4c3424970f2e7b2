# shellcheck shell=bash disable=SC2154
# Makes signed dnf repositories of what stage.sh laid out, and a base system's of a few of Debian's programs.
set -euo pipefail
arch=$(uname -m)

# package PUBLISHER DIR NAME VERSION RELEASE [TAG...]
package() {
	local publisher=$1 dir=$2 name=$3 version=$4 release=$5
	shift 5
	{
		printf '%s\n' "Name: $name" "Version: $version" "Release: $release" "Summary: $name for the lab" \
			"License: Apache-2.0" "AutoReqProv: no" "$@" %description "$name" %files
		settings "$name-$version" | sed 's/^/%config(noreplace) /'
		(cd "$stage/$name-$version" && find . ! -type d \( ! -path './etc/*' -o -name '.*' \) -printf '/%P\n')
	} >/tmp/package.spec
	mkdir -p "$dir"
	rpmbuild --quiet -bb --buildroot "$stage/$name-$version" --define "_rpmdir $dir" --define '_binary_payload w0.gzdio' \
		--define '_build_id_links none' --define '_rpmfilename %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm' /tmp/package.spec
	rpmsign --addsign --define '__gpg /usr/bin/gpg' --define "_gpg_name $publisher@lab.test" "$dir/$name-$version-$release.$arch.rpm"
}

# index PUBLISHER DIR
index() {
	createrepo_c --quiet "$2"
	gpg --local-user "$1@lab.test" --armor --detach-sign "$2/repodata/repomd.xml"
}

pool=$kubernetes/rpm/$arch
for version in "$KUBERNETES" "$newer"; do
	package kubernetes "$pool" kubelet "$version" 150500.1.1 "Requires: $kubelet_needs"
	package kubernetes "$pool" kubeadm "$version" 150500.1.1 ${kubeadm_needs:+"Requires: $kubeadm_needs"}
	package kubernetes "$pool" kubectl "$version" 150500.1.1
done
package kubernetes "$pool" cri-tools "$CRI_TOOLS" 150500.1.1
package kubernetes "$pool" kubernetes-cni "$cni" 150500.1.1
index kubernetes "$kubernetes/rpm"
cp /mnt/keys/kubernetes.asc "$kubernetes/rpm/repodata/repomd.xml.key"

docker=/mnt/out/download.docker.com/linux/centos
package docker "$docker/9/$arch/stable/Packages" containerd.io "$CONTAINERD" 1.el9 "Provides: containerd, runc" "Conflicts: containerd, runc"
index docker "$docker/9/$arch/stable"
cp /mnt/keys/docker.asc "$docker/gpg"
ln -s centos "$docker/../rhel"

# repack NAME PROVIDES PATH... takes files from the prepared root.
repack() {
	mkdir -p "$stage/$1-1"
	(cd /mnt/debian && cp -a --parents "${@:3}" "$stage/$1-1")
	package system /mnt/out/baseos/Packages "$1" 1 1.el9 "Provides: $2"
}
cd /mnt/debian
mkdir -p "$stage/iptables-nft-1/usr/sbin"
for name in ip{,6}tables{,-save,-restore}; do ln -s xtables-nft-multi "$stage/iptables-nft-1/usr/sbin/$name"; done
repack iptables-nft iptables usr/sbin/xtables-nft-multi usr/lib/*/xtables
repack conntrack-tools conntrack usr/sbin/conntrack
repack ethtool /usr/sbin/ethtool usr/sbin/ethtool
index system /mnt/out/baseos
