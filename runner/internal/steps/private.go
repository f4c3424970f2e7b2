package steps

import (
	"os"

	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
)

// privateDir is in memory. What the steps put there is for root alone.
const privateDir = "/run/joinery/"

// keepOutput stores what a program of the user's printed, and returns where. It stays off the
// console, since it may hold secrets that the runner cannot recognise.
func (n *Node) keepOutput(name, output string) string {
	path := privateDir + name + ".output"
	_ = os.WriteFile(path, []byte(n.kubeadm.Redactor.Redact(output)), 0o600) // only an aid
	return path
}

// writeAdminKubeconfig returns the path of short-lived credentials for this
// control plane's own API server, which needs no balancer.
func (n *Node) writeAdminKubeconfig() (string, error) {
	cert, key, err := n.ca.Mint("joinery-runner", "system:masters")
	if err != nil {
		return "", err
	}
	user := kubeadm.User{Cert: cert, Key: key}
	return kubeadm.AdminFile, kubeadm.WriteKubeconfig(kubeadm.AdminFile, n.apiServerAt(n.address), n.plan.Secrets.CA.Cert, user)
}
