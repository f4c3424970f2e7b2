package kubeadm

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"regexp"

	"github.com/joinery/joinery/internal/atomicfile"
)

// User is a kubeconfig's credential: a token, or a certificate and its key.
type User struct {
	Token string `json:"token,omitempty"`
	Cert  []byte `json:"client-certificate-data,omitempty"`
	Key   []byte `json:"client-key-data,omitempty"`
}

// WriteKubeconfig writes a kubeconfig for the API server at host:port.
func WriteKubeconfig(path, server, caPEM string, user User) error {
	type cluster struct {
		Server string `json:"server"`
		CA     []byte `json:"certificate-authority-data"`
	}
	type context struct {
		Cluster string `json:"cluster"`
		User    string `json:"user"`
	}
	type entry struct {
		Name    string  `json:"name"`
		Cluster cluster `json:"cluster,omitzero"`
		User    User    `json:"user,omitzero"`
		Context context `json:"context,omitzero"`
	}
	const name = "joinery"
	data, err := json.Marshal(struct {
		APIVersion string  `json:"apiVersion"`
		Kind       string  `json:"kind"`
		Clusters   []entry `json:"clusters"`
		Users      []entry `json:"users"`
		Contexts   []entry `json:"contexts"`
		Current    string  `json:"current-context"`
	}{
		"v1", "Config",
		[]entry{{Name: name, Cluster: cluster{"https://" + server, []byte(caPEM)}}},
		[]entry{{Name: name, User: user}},
		[]entry{{Name: name, Context: context{name, name}}},
		name,
	})
	if err != nil {
		return err
	}
	return atomicfile.Ensure(path, data, 0o600)
}

var serverLine = regexp.MustCompile(`(?m)^    server: \S+$`)

// WithServer returns a kubeconfig of kubeadm's making, pointed at another host:port.
func WithServer(kubeconfig, server string) string {
	return serverLine.ReplaceAllLiteralString(kubeconfig, "    server: https://"+server)
}

// PointAdminAt makes kubeadm, which acts through the admin kubeconfigs, use the API server at host:port.
func (d Dir) PointAdminAt(server string) error {
	for _, name := range []string{"admin.conf", "super-admin.conf"} {
		data, err := os.ReadFile(d.path(name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = atomicfile.Ensure(d.path(name), []byte(WithServer(string(data), server)), 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// field returns the value of a key in a kubeconfig that client-go wrote, if its line is whole.
func field(kubeconfig []byte, key string) string {
	if match := regexp.MustCompile(`(?m)^ +` + key + `: (\S+)\n`).FindSubmatch(kubeconfig); match != nil {
		return string(match[1])
	}
	return ""
}
