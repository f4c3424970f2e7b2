package specschema

import (
	"reflect"

	proxyv1alpha1 "k8s.io/kube-proxy/config/v1alpha1"
	kubeletv1beta1 "k8s.io/kubelet/config/v1beta1"
	"k8s.io/kubernetes/cmd/kubeadm/app/apis/kubeadm/v1beta4"

	"github.com/joinery/joinery/internal/spec"
)

const (
	manuals         = "https://kubernetes.io/docs/reference/config-api/"
	kubeadmManual   = manuals + "kubeadm-config.v1beta4/"
	kubeletManual   = manuals + "kubelet-config.v1beta1/"
	kubeProxyManual = manuals + "kube-proxy-config.v1alpha1/"

	overrides = "#upstream-overrides"
)

// upstreamFields describes those of Kubernetes' own fields about which Joinery has something to say.
func upstreamFields() catalogue {
	return catalogue{
		reflect.TypeFor[spec.Kubeadm](): {
			"clusterConfiguration": {text: "Fields of kubeadm's `ClusterConfiguration`.", manual: kubeadmManual, see: overrides},
			"initConfiguration":    {text: "Fields of kubeadm's `InitConfiguration`, for the machine that founds the cluster.", manual: kubeadmManual, see: overrides},
			"joinConfiguration":    {text: "Fields of kubeadm's `JoinConfiguration`, for every machine that joins.", manual: kubeadmManual, see: overrides},
		},
		reflect.TypeFor[v1beta4.Arg](): {
			"name":  {text: "The flag's name, without the leading dashes.", required: true},
			"value": {text: "The flag's value."},
		},
		reflect.TypeFor[kubeletv1beta1.KubeletConfiguration](): {
			"cgroupDriver": {text: "How the kubelet manages cgroups.", choices: []string{"systemd", "cgroupfs"}, value: "systemd"},
		},
		reflect.TypeFor[proxyv1alpha1.KubeProxyConfiguration](): {
			"mode": {text: "How kube-proxy routes to Services. Empty leaves the choice to kube-proxy.", choices: []string{"iptables", "ipvs", "nftables", ""}},
		},
	}
}
