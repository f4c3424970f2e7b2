package steps

import (
	"fmt"

	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/machine/semver"
)

// maxKubeletLag is how many minor versions Kubernetes lets a kubelet be behind the API server.
const maxKubeletLag = 3

// checkSkew refuses a node that may not join a cluster of that version.
func checkSkew(node, cluster semver.Version, controlPlane bool) error {
	lag := cluster.Minor - node.Minor
	if node.SameMinor(cluster) || !controlPlane && node.Major == cluster.Major && lag > 0 && lag <= maxKubeletLag {
		return nil
	}
	return engine.Stop(fmt.Sprintf("this machine is Kubernetes %s and cannot join a cluster that runs %s", node, cluster),
		"set kubernetesVersion to the cluster's version, and use a machine image that has it")
}
