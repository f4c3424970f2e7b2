package etcd

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/joinery/joinery/internal/remote/rest"
)

// External is an etcd that somebody else runs, as kubeadm's configuration describes it.
type External struct {
	Endpoints                 []string
	CAFile, CertFile, KeyFile string
}

// Client reads the user's files. Its errors name one, and nothing in it.
func (e External) Client() (*rest.Client, error) {
	config := &tls.Config{}
	if e.CAFile != "" {
		ca, err := os.ReadFile(e.CAFile)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(ca) {
			return nil, errors.New(e.CAFile + " holds no certificate")
		}
	}
	if e.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(e.CertFile, e.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("%s and its key: %w", e.CertFile, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return rest.New(config, ""), nil
}

// Healthy returns an endpoint that has a quorum behind it, or the last one's error.
func (e External) Healthy(ctx context.Context, client *rest.Client) (endpoint string, err error) {
	err = errors.New("it has no endpoints")
	for _, endpoint := range e.Endpoints {
		endpoint = strings.TrimSuffix(endpoint, "/")
		if err = client.Do(ctx, http.MethodGet, endpoint+"/health", nil, nil); err == nil {
			return endpoint, nil
		}
	}
	return "", err
}

// ErrUnreadable means that etcd will not say, or that encryption hides, whose data it holds.
var ErrUnreadable = errors.New("its content cannot be read")

// HoldsAnother reports whether a cluster with a CA other than caPEM keeps its data under prefix.
func HoldsAnother(ctx context.Context, client *rest.Client, endpoint, prefix, caPEM string) (bool, error) {
	request := struct {
		Key []byte `json:"key"`
	}{[]byte(prefix + "/configmaps/kube-system/kube-root-ca.crt")}
	var reply struct{ KVs []struct{ Value []byte } }
	err := client.Do(ctx, http.MethodPost, endpoint+"/v3/kv/range", request, &reply)
	switch {
	case rest.Code(err)/100 == 4:
		return false, ErrUnreadable // the gateway is off, or etcd has users
	case err != nil || len(reply.KVs) == 0:
		return false, err
	case bytes.HasPrefix(reply.KVs[0].Value, []byte("k8s:enc:")):
		return false, ErrUnreadable
	}
	// Protobuf holds the certificate as it is, and JSON with escaped line ends. Its last lines are the signature.
	for line := range strings.FieldsSeq(caPEM) {
		if len(line) >= 64 && !bytes.Contains(reply.KVs[0].Value, []byte(line)) {
			return true, nil
		}
	}
	return false, nil
}
