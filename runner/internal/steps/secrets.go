package steps

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/internal/secrets/pki"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/machine/command"
	"github.com/joinery/joinery/runner/plan"
)

// commandErrorsPath is in memory and for root alone, since the command may print
// secrets of the user's that the runner cannot recognise.
const commandErrorsPath = privateDir + "secrets-command.stderr"

func (n *Node) hasSecrets() bool { return n.api != nil }

func (n *Node) secretsLimit() time.Duration {
	if from := n.plan.SecretsFrom; from != nil {
		return limit + time.Duration(from.Timeout)
	}
	return limit
}

// fetchSecrets gets the keys that userdata left out. The runner keeps no copy: each run asks again.
func (n *Node) fetchSecrets(ctx context.Context) error {
	from := n.plan.SecretsFrom
	source, read := from.File, n.readKeysFile
	if from.File == "" {
		source, read = "the output of the secretsFrom command", n.runKeysCommand
	}
	document, err := read(ctx)
	if err != nil {
		return err
	}
	secrets, err := n.plan.WithKeys(document)
	if err == nil {
		err = n.useSecrets(secrets)
	}
	if err != nil {
		return engine.Fail(source+" cannot be used: "+err.Error(), "store this role's keys file from `joinery generate` there, unchanged")
	}
	return nil
}

func (n *Node) readKeysFile(context.Context) ([]byte, error) {
	path := n.plan.SecretsFrom.File
	document, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, engine.Wait("the keys in "+path, "put this role's keys file from `joinery generate` there")
	}
	return document, err
}

func (n *Node) runKeysCommand(ctx context.Context) ([]byte, error) {
	var stdout bytes.Buffer
	script := command.Script(n.plan.SecretsFrom.Command)
	script.Stdout = &stdout
	stderr, err := script.RunFor(ctx, time.Duration(n.plan.SecretsFrom.Timeout))
	if err == nil {
		_ = os.Remove(commandErrorsPath) // an earlier attempt's, if any
		return stdout.Bytes(), nil
	}
	_ = os.WriteFile(commandErrorsPath, []byte(n.kubeadm.Redactor.Redact(stderr)), 0o600) // only an aid
	return nil, engine.Fail(fmt.Sprintf("the secretsFrom command: %v", errors.Unwrap(err)), "its errors are in "+commandErrorsPath)
}

// useSecrets makes everything that needs the role's credentials, or nothing.
func (n *Node) useSecrets(secrets plan.Secrets) error {
	ca, err := pki.Parse(secrets.CA)
	if err != nil {
		return fmt.Errorf("the CA: %w", err)
	}
	client := rest.New(ca.Trust(), secrets.WorkerToken)
	if n.isControlPlane() {
		etcdCA, err := pki.Parse(secrets.EtcdCA)
		if err != nil {
			return fmt.Errorf("the etcd CA: %w", err)
		}
		if _, err := pki.Parse(secrets.FrontProxyCA); err != nil {
			return fmt.Errorf("the front proxy CA: %w", err)
		}
		if _, err := pki.PublicKey(secrets.ServiceAccountKey); err != nil {
			return fmt.Errorf("the service-account key: %w", err)
		}
		client = rest.New(ca.Client("joinery-runner", "system:masters"), "")
		n.etcd = etcd.New(rest.New(etcdCA.Client("joinery-runner"), ""), n.controlPlaneHosts, n.journal.State().EtcdClusterID)
	}
	n.kubeadm.Redactor.Hide(secrets.WorkerToken)
	n.plan.Secrets, n.ca, n.rest, n.api = secrets, ca, client, kube.New(client, n.routes)
	if n.isControlPlane() {
		n.decider = n.newDecider()
	}
	return nil
}
