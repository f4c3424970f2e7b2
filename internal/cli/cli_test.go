package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/joinery/joinery/internal/render/runnerbin"
	"github.com/joinery/joinery/internal/secrets"
	"github.com/joinery/joinery/internal/spec"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"joinery": func() { os.Exit(Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:   "testdata/script",
		Setup: setUp,
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"ca": exportCA, "exits": exits, "mode": mode, "replace": replace},
	})
}

// setUp gives each script the smallest example, and runners too large for a cloud.
func setUp(env *testscript.Env) error {
	runners := filepath.Join(env.WorkDir, "runners")
	env.Setenv("JOINERY_RUNNER_DIR", runners)
	if err := os.Mkdir(runners, 0o700); err != nil {
		return err
	}
	for _, architecture := range spec.Architectures {
		noise := make([]byte, 20_000)
		rand.Read(noise)
		if err := os.WriteFile(filepath.Join(runners, runnerbin.FileName(architecture)), append([]byte("#!/bin/sh\n"), noise...), 0o600); err != nil {
			return err
		}
	}
	example, err := os.ReadFile("../../examples/cluster.yaml")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(env.WorkDir, "cluster.yaml"), example, 0o600)
}

// ca SECRETS DIR writes the cluster CA as a user would bring it, and sets FINGERPRINT.
func exportCA(ts *testscript.TestScript, _ bool, args []string) {
	s, err := secrets.Parse([]byte(ts.ReadFile(args[0])))
	ts.Check(err)
	dir := ts.MkAbs(args[1])
	ts.Check(os.Mkdir(dir, 0o700))
	ts.Check(os.WriteFile(filepath.Join(dir, "ca.crt"), []byte(s.CA.Cert), 0o600))
	ts.Check(os.WriteFile(filepath.Join(dir, "ca.key"), []byte(s.CA.Key), 0o600))
	fingerprint, err := secrets.Fingerprint(s.CA.Cert)
	ts.Check(err)
	ts.Setenv("FINGERPRINT", fingerprint)
}

// exits CODE COMMAND...
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); fmt.Sprint(err) != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// mode OCTAL FILE...
func mode(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args[1:] {
		info, err := os.Stat(ts.MkAbs(name))
		ts.Check(err)
		if got := strconv.FormatUint(uint64(info.Mode().Perm()), 8); got != args[0] {
			ts.Fatalf("%s has mode %s, want %s", name, got, args[0])
		}
	}
}

// replace FILE OLD NEW
func replace(ts *testscript.TestScript, _ bool, args []string) {
	before, after, found := strings.Cut(ts.ReadFile(args[0]), args[1])
	if !found {
		ts.Fatalf("%s lacks %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before+args[2]+after), 0o600))
}
