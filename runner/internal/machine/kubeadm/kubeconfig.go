package kubeadm

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"sigs.k8s.io/yaml"

	"github.com/joinery/joinery/internal/atomicfile"
)

// User is a kubeconfig's credential: a token, or a certificate and its key.
type User struct {
	Token string `json:"token,omitempty"`
	Cert  []byte `json:"client-certificate-data,omitempty"`
	Key   []byte `json:"client-key-data,omitempty"`
	// The kubelet's own are in files.
	CertFile string `json:"client-certificate,omitempty"`
	KeyFile  string `json:"client-key,omitempty"`
}

func (u User) pair() (tls.Certificate, error) { return tls.X509KeyPair(u.Cert, u.Key) }

// users is the part of a kubeconfig that holds credentials.
type users struct {
	Users []struct {
		Name string
		User User
	}
}

// user returns nothing from a kubeconfig that is missing or half written.
func (d Files) user(name string) User {
	var config users
	data, _ := os.ReadFile(d.path(name))
	if !bytes.HasSuffix(data, []byte("\n")) || yaml.Unmarshal(data, &config) != nil || len(config.Users) == 0 {
		return User{}
	}
	return config.Users[0].User
}

// ClientCertificate returns the one that a kubeconfig of the user's embeds. Its errors quote nothing.
func ClientCertificate(kubeconfig []byte) (*tls.Certificate, error) {
	var config users
	if yaml.Unmarshal(kubeconfig, &config) != nil {
		return nil, errors.New("it is not a kubeconfig, or is damaged")
	}
	var found []User
	for _, entry := range config.Users {
		if len(entry.User.Cert) > 0 {
			found = append(found, entry.User)
		}
	}
	if len(found) != 1 {
		return nil, errors.New("it must hold exactly one client-certificate-data")
	}
	pair, err := found[0].pair()
	if err != nil {
		return nil, errors.New("its client certificate and key are damaged, or do not belong together")
	}
	return &pair, nil
}

// WriteKubeconfig writes a kubeconfig for the API server at host:port.
func (d Files) WriteKubeconfig(path, server, caPEM string, user User) error {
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
	return atomicfile.Ensure(d.Root+path, data, 0o600)
}

// WithServer returns a kubeconfig of kubeadm's making, pointed at another host:port. Its error quotes nothing.
func WithServer(kubeconfig []byte, server string) ([]byte, error) {
	var d document
	d.raw, d.err = yaml.YAMLToJSON(kubeconfig)
	d.setInOnly("clusters", "https://"+server, "cluster", "server")
	if d.err != nil {
		return nil, errors.New("it is not a whole kubeconfig for one cluster")
	}
	return yaml.JSONToYAML(d.raw)
}

// PointAdminAt makes kubeadm, which acts through the admin kubeconfigs, use the API server at host:port.
func (d Files) PointAdminAt(server string) error {
	for _, name := range []string{"admin.conf", "super-admin.conf"} {
		data, err := os.ReadFile(d.path(name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			data, err = WithServer(data, server)
		}
		if err == nil {
			err = atomicfile.Ensure(d.path(name), data, 0o600)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", d.path(name), err)
		}
	}
	return nil
}
