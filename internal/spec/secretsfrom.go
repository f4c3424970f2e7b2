package spec

import (
	"strings"
	"time"

	"github.com/joinery/joinery/internal/spec/yamldoc"
	"github.com/joinery/joinery/runner/plan"
)

func checkSecretsFrom(s *Spec, top yamldoc.Place) {
	if at := top.At("secretsFrom"); at.Node() != nil && len(at.Node().Fields) == 0 {
		at.Errorf("this keeps no secret out of userdata; add controlPlane or workers, or remove it")
	}
	checkSource(top.At("secretsFrom", "controlPlane"), s.SecretsFrom.ControlPlane)
	checkSource(top.At("secretsFrom", "workers"), s.SecretsFrom.Workers)
}

func checkSource(at yamldoc.Place, source *plan.SecretsSource) {
	switch {
	case at.Node() == nil:
	// A key with nothing under it must not leave the secrets in userdata unnoticed.
	case source == nil || source.File == "" && strings.TrimSpace(source.Command) == "":
		at.Errorf("say where the keys are; add file or command")
	case source.File != "" && source.Command != "":
		at.At("command").KeyErrorf("file and command exclude each other; keep one")
	case source.File != "":
		checkAbsolute(at.At("file"), source.File)
		if at.At("timeout").Exists() {
			at.At("timeout").KeyErrorf("only a command has a timeout, and the runner waits for a file until it is there; remove it")
		}
	default:
		if strings.ContainsRune(source.Command, 0) {
			at.At("command").Errorf("a script cannot hold a NUL character; remove it")
		}
		if !at.At("timeout").Exists() {
			source.Timeout = plan.Duration(time.Minute)
		}
		positive(at.At("timeout"), source.Timeout)
	}
}
