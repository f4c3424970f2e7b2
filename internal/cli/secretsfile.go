package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/joinery/joinery/generator"
	"github.com/joinery/joinery/internal/atomicfile"
	"github.com/joinery/joinery/internal/spec/yamldoc"
)

const secretsFlag = "secrets"

func secretsOption() cli.Flag {
	return &cli.StringFlag{Name: secretsFlag, Usage: "keep the cluster's keys in `FILE`, which is made on first use", DefaultText: "<name>.secrets.yaml beside the spec"}
}

// secretsFile is the secrets of one run. Nothing reaches the disk before save.
type secretsFile struct {
	*generator.Secrets
	path            string
	isNew, reopened bool
}

func secretsPath(c *cli.Context, spec *generator.Spec) (string, error) {
	switch path := c.String(secretsFlag); {
	case path != "" && path != stdinName:
		return path, nil
	case c.IsSet(secretsFlag):
		return "", usagef(c, "--secrets needs the name of a file")
	case c.Args().First() == stdinName:
		return "", usagef(c, "a spec from standard input has no folder to keep its secrets in, so --secrets FILE is required")
	}
	return filepath.Join(filepath.Dir(c.Args().First()), spec.Name()+".secrets.yaml"), nil
}

// openSecrets reads the file at path, or makes new secrets if there is none.
func openSecrets(c *cli.Context, path string, spec *generator.Spec, now time.Time) (*secretsFile, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		secrets, err := generator.NewSecrets(spec, now)
		return &secretsFile{Secrets: secrets, path: path, isNew: true}, err
	}
	source, err := readInput(c, path, yamldoc.MaxSize)
	if err != nil {
		return nil, fmt.Errorf("%s; name the secrets file with --secrets", err.Error())
	}
	secrets, err := generator.ParseSecrets(source)
	if err == nil {
		err = secrets.CheckExpiry(now)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if secrets.Cluster() != spec.Name() {
		return nil, fmt.Errorf("%s belongs to the cluster %q, not %q; name another file with --secrets", path, secrets.Cluster(), spec.Name())
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
		notef(c, "warning: other users have access to %s; run chmod 600 on it", path)
	}
	return &secretsFile{Secrets: secrets, path: path}, nil
}

// adopt takes the user's CAs into new secrets. Those that exist already must have them.
func (f *secretsFile) adopt(dir string, now time.Time) error {
	adopted, changed, err := f.Adopt(os.DirFS(dir), now)
	switch {
	case err != nil:
		return fmt.Errorf("--%s %s: %w", caDirFlag, dir, err)
	case f.isNew:
		f.Secrets = adopted
	case changed:
		return fmt.Errorf("%s has other keys than %s, and a cluster's are never replaced; leave out --%s, or name a new file with --secrets", f.path, dir, caDirFlag)
	}
	return nil
}

func (f *secretsFile) reopenWindow(spec *generator.Spec, now time.Time) (err error) {
	if f.Secrets, err = f.ReopenWindow(spec, now); err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	f.reopened = true
	return nil
}

// save fails with [fs.ErrExist] if another run has made the file meanwhile.
func (f *secretsFile) save(c *cli.Context) error {
	switch {
	case f.isNew:
		err := os.MkdirAll(filepath.Dir(f.path), 0o700)
		if err == nil {
			err = atomicfile.Create(f.path, f.Marshal(), 0o600)
		}
		if err != nil {
			return fmt.Errorf("%w; choose a place for the cluster's secrets with --secrets FILE", err)
		}
		notef(c, "made the cluster's secrets in %s; back that file up, and keep it out of version control", f.path)
	case f.reopened:
		if err := f.replace(f.Marshal()); err != nil {
			return fmt.Errorf("%w; to reopen the window, --secrets must name a file that can be replaced", err)
		}
		notef(c, "reopened the founding window in %s", f.path)
	}
	return nil
}

func (f *secretsFile) replace(text []byte) error {
	target, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	return atomicfile.Write(target, text, 0o600)
}

// update replaces the file, unless somebody else has since it was read.
func (f *secretsFile) update(text []byte) error {
	onDisk, err := os.ReadFile(f.path)
	if err != nil {
		return err
	}
	if !bytes.Equal(onDisk, f.Marshal()) {
		return fmt.Errorf("%s has been changed by something else meanwhile", f.path)
	}
	return f.replace(text)
}
