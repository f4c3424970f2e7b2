package spec

import (
	proxyv1alpha1 "k8s.io/kube-proxy/config/v1alpha1"
	kubeletv1beta1 "k8s.io/kubelet/config/v1beta1"
	"k8s.io/kubernetes/cmd/kubeadm/app/apis/kubeadm/v1beta4"

	"github.com/joinery/joinery/internal/spec/yamldoc"
)

// checkKinds lets a whole upstream document be pasted in, if it is the right one.
func checkKinds(_ *Spec, top yamldoc.Place) {
	kubeadm := v1beta4.SchemeGroupVersion.String()
	for _, block := range []struct {
		at               yamldoc.Place
		apiVersion, kind string
	}{
		{top.At("kubeadm", "clusterConfiguration"), kubeadm, "ClusterConfiguration"},
		{top.At("kubeadm", "initConfiguration"), kubeadm, "InitConfiguration"},
		{top.At("kubeadm", "joinConfiguration"), kubeadm, "JoinConfiguration"},
		{top.At("kubelet"), kubeletv1beta1.SchemeGroupVersion.String(), "KubeletConfiguration"},
		{top.At("kubeProxy"), proxyv1alpha1.SchemeGroupVersion.String(), "KubeProxyConfiguration"},
	} {
		for _, field := range [][2]string{{"apiVersion", block.apiVersion}, {"kind", block.kind}} {
			if at := block.at.At(field[0]); at.Exists() && at.Node().Text != field[1] {
				at.Errorf("this block is always %s; remove the line", field[1])
			}
		}
	}
}

func checkComponents(s *Spec, top yamldoc.Place) {
	if driver := top.At("kubelet", "cgroupDriver"); driver.Exists() {
		oneOf(driver, s.Kubelet.CgroupDriver, "systemd", "cgroupfs")
	}
	checkKubelet(s, top.At("kubelet"))
	if s.KubeProxy.Mode != "" {
		oneOf(top.At("kubeProxy", "mode"), s.KubeProxy.Mode, "iptables", "ipvs", "nftables")
	}
}
