package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/joinery/joinery/generator"
	"github.com/joinery/joinery/internal/secrets"
	"github.com/joinery/joinery/internal/spec"
)

// target is the cluster that a command works on. The library's types hide their
// contents from other modules, so the spec and the secrets are read into both forms.
type target struct {
	checked *generator.Spec
	spec    *spec.Spec
	file    *secretsFile
	keys    *secrets.Secrets
}

// loadTarget reads the spec that the first argument names, and its secrets, which
// are new and not saved yet if there is no file. The caller has counted the arguments.
func loadTarget(c *cli.Context, now time.Time) (*target, error) {
	source, err := readSpec(c)
	if err != nil {
		return nil, err
	}
	var t target
	if t.checked, err = parseSpec(c, source); err != nil {
		return nil, err
	}
	if t.spec, _ = spec.Parse(source, c.String(endpointFlag), besideSpec(c)); t.spec == nil {
		return nil, errors.New("a file that the spec names changed while it was read; try again")
	}
	path, err := secretsPath(c, t.checked)
	if err != nil {
		return nil, err
	}
	if t.file, err = openSecrets(c, path, t.checked, now); err != nil {
		return nil, err
	}
	t.keys, err = secrets.Parse(t.file.Marshal())
	return &t, err
}

// loadExistingTarget is for commands that have no use for new secrets.
func loadExistingTarget(c *cli.Context, now time.Time) (*target, error) {
	t, err := loadTarget(c, now)
	if err == nil && t.file.isNew {
		return nil, fmt.Errorf("there are no secrets at %s; name the file that this cluster was made with, with --secrets", t.file.path)
	}
	return t, err
}
