package cli

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/joinery/joinery/internal/render/kubeadmconfig"
	"github.com/joinery/joinery/internal/token"
)

const revokeFlag = "revoke"

func rotateCommand() *cli.Command {
	return &cli.Command{
		Name:      "rotate",
		Usage:     "put a new worker token in the cluster and in the secrets file",
		ArgsUsage: "SPEC",
		Description: `The old token works until it is revoked. If this is interrupted, run it again.

Examples:
   joinery token rotate cluster.yaml --lifetime 90d
   joinery token rotate cluster.yaml --revoke     # after a leak`,
		Flags: clusterOptions(
			&cli.StringFlag{Name: lifetimeFlag, Usage: "let the new token work for `TIME`, or never expire", DefaultText: "as in the spec, or never"},
			&cli.BoolFlag{Name: revokeFlag, Usage: "revoke the old tokens at once; no worker joins until it has new userdata", DisableDefaultText: true},
		),
		Action: rotateToken,
	}
}

func rotateToken(c *cli.Context) error {
	t, api, err := connectCluster(c, 1)
	if err != nil {
		return err
	}
	rotation := token.Rotation{InFile: t.keys.WorkerToken, Settings: kubeadmconfig.WorkerToken(t.spec), Save: t.saveToken}
	if c.IsSet(lifetimeFlag) {
		lifetime, err := durationValue(c, lifetimeFlag, true)
		if err != nil {
			return err
		}
		rotation.Settings.TTL, rotation.Settings.Expires = &metav1.Duration{Duration: lifetime}, nil
	}
	if info, err := os.Stat(t.file.path); err != nil || !info.Mode().IsRegular() {
		return usagef(c, "%s is not a file that the new token can be written to", t.file.path)
	}
	fresh, err := rotation.Run(c.Context, api)
	if err != nil {
		return err
	}
	fmt.Fprintf(c.App.Writer, "token %s replaces %s in %s; expires: %s\n", fresh.ID, token.ID(rotation.InFile), t.file.path, tokenExpiry(fresh))

	next := "give the pools their new userdata"
	if t.spec.SecretsFrom.Workers != nil {
		next = "store the new worker.keys.json where secretsFrom finds it"
	}
	if !c.Bool(revokeFlag) {
		notef(c, "back that file up, run `joinery generate`, %s, then run `joinery token revoke --%s`", next, oldTokensFlag)
		return nil
	}
	notef(c, "back that file up, run `joinery generate`, and %s", next)
	if err := runRevocation(c, api, token.Revocation{InFile: t.keys.WorkerToken, Old: true}); err != nil {
		return fmt.Errorf("%w; finish with `joinery token revoke --%s`", err, oldTokensFlag)
	}
	return nil
}

func (t *target) saveToken(workerToken string) error {
	keys, err := t.keys.WithWorkerToken(workerToken)
	if err != nil {
		return fmt.Errorf("%s: %w", t.file.path, err)
	}
	if err := t.file.update([]byte(keys.Text())); err != nil {
		return err
	}
	t.keys = keys
	return nil
}
