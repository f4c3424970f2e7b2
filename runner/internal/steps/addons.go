package steps

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"

	"github.com/joinery/joinery/runner/internal/addon"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/machine/command"
	"github.com/joinery/joinery/runner/internal/machine/download"
	"github.com/joinery/joinery/runner/internal/protocol/claim"
)

// addonRecord is the ConfigMap that names the add-ons that have been applied.
const addonRecord = "addons"

func (n *Node) addonSteps() []engine.Step {
	if len(n.plan.Addons) == 0 {
		return nil
	}
	return []engine.Step{{Name: "addons", Limit: pullLimit, Run: n.applyAddons}}
}

func (n *Node) applyAddons(ctx context.Context) error {
	if err := n.awaitAPIServer(ctx); err != nil {
		return err
	}
	if n.addons == nil {
		n.addons = &addon.Applier{Cluster: addonCluster{n}, Log: n.log, Download: func(ctx context.Context, url string) ([]byte, error) {
			return download.Get(ctx, url, n.hostSettings())
		}}
	}
	return n.addons.Attempt(ctx, n.plan.Addons)
}

// addonCluster applies manifests with kubectl, since the runner reads no YAML.
type addonCluster struct{ *Node }

func (c addonCluster) Applied(ctx context.Context) (map[string]string, error) {
	return c.api.ConfigMapData(ctx, claim.Namespace, addonRecord)
}

func (c addonCluster) Record(ctx context.Context, name, hash string) error {
	return c.api.AddToConfigMap(ctx, claim.Namespace, addonRecord, map[string]string{name: hash})
}

func (c addonCluster) Apply(ctx context.Context, name string, manifest []byte) error {
	if _, err := exec.LookPath("kubectl"); err != nil {
		return engine.Alert("kubectl, which applies the add-ons", "install it, or set host.install to auto")
	}
	kubeconfig, err := c.writeAdminKubeconfig()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(privateDir, "addon-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	file := dir + "/manifest"
	if err := os.WriteFile(file, manifest, 0o600); err != nil {
		return err
	}
	// On the server's side, because large CRDs do not fit in the annotation that the client's side needs.
	stderr, err := command.Command{
		Args: []string{"kubectl", "apply", "--server-side", "--force-conflicts", "--field-manager=joinery", "--request-timeout=1m", "--filename=" + file},
		// No proxy, and no cached list of kinds.
		Env:    []string{"HOME=" + dir, "KUBECONFIG=" + kubeconfig},
		Stdout: io.Discard,
	}.Run(ctx)
	if err == nil || ctx.Err() != nil {
		return errors.Unwrap(err)
	}
	return &addon.Refused{Manifest: manifest, Errors: stderr, Path: c.keepOutput("addon-"+name, stderr)}
}
