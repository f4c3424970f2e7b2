package spec

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/kubernetes/cmd/kubeadm/app/apis/kubeadm/v1beta4"

	"github.com/joinery/joinery/internal/spec/platform"
	"github.com/joinery/joinery/internal/spec/yamldoc"
)

func checkCloud(s *Spec, top yamldoc.Place) {
	if !top.At("cloudProvider").Exists() {
		s.CloudProvider = CloudProviderNone
		if target, _ := platform.Lookup(s.Platform); target.External {
			s.CloudProvider = CloudProviderExternal
		}
	}
	oneOf(top.At("cloudProvider"), s.CloudProvider, CloudProviderExternal, CloudProviderNone)
	checkProviderArgs(s, top.At("kubeadm"))
	checkOutscale(s, top.At("outscale"))
}

func checkProviderArgs(s *Spec, at yamldoc.Place) {
	const flag = "cloud-provider"
	k := s.Kubeadm
	for _, list := range []struct {
		at   yamldoc.Place
		args []v1beta4.Arg
	}{
		{at.At("clusterConfiguration", "controllerManager", "extraArgs"), k.Cluster.ControllerManager.ExtraArgs},
		{at.At("initConfiguration", "nodeRegistration", "kubeletExtraArgs"), k.Init.NodeRegistration.KubeletExtraArgs},
		{at.At("joinConfiguration", "nodeRegistration", "kubeletExtraArgs"), k.Join.NodeRegistration.KubeletExtraArgs},
	} {
		for i, arg := range list.args {
			if arg.Name == flag && arg.Value != CloudProviderExternal && s.CloudProvider == CloudProviderExternal {
				list.at.Index(i).At("value").Errorf("the cluster's cloudProvider is external; remove this argument, or set cloudProvider: none")
			}
		}
	}
	for i, arg := range k.Cluster.APIServer.ExtraArgs {
		if arg.Name == flag && s.Minor() >= 33 {
			at.At("clusterConfiguration", "apiServer", "extraArgs").Index(i).At("name").Errorf(
				"from 1.33 the API server has no such flag, and would not start; remove it, and set cloudProvider")
		}
	}
}

// A tag becomes a line key=value, in userdata that is all ASCII.
var (
	tagKey   = regexp.MustCompile(`^[\w.:/@+-]{1,255}$`)
	tagValue = regexp.MustCompile(`^[ -~]{0,255}$`)
)

func checkOutscale(s *Spec, at yamldoc.Place) {
	if at.Exists() && s.Platform != platform.Outscale {
		at.KeyErrorf("only Outscale reads this, and the platform is %s; remove it, or set platform: outscale", s.Platform)
	}
	for _, key := range slices.Sorted(maps.Keys(s.Outscale.Tags)) {
		switch tag := at.At("tags", key); {
		case !tagKey.MatchString(key):
			tag.KeyErrorf("not a valid tag key; use up to 255 letters, digits and _.:/@+-")
		case !tagValue.MatchString(s.Outscale.Tags[key]):
			tag.Errorf("not a valid tag value; use up to 255 printable ASCII characters on one line")
		case strings.Contains(s.Outscale.Tags[key], "OUTSCALE SECTION-----"):
			tag.Errorf("this would be taken for an end of Outscale's section; give the tag's value alone")
		case strings.HasPrefix(key, "tags."):
			tag.KeyWarnf(`Joinery writes "tags." before each key, so this tag would keep it in its name; remove it`)
		}
	}
}
