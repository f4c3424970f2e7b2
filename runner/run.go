package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/secrets/redact"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/engine/console"
	"github.com/joinery/joinery/runner/internal/steps"
)

// run takes the machine through its steps.
func (c cli) run(ctx context.Context) error {
	if status, done := c.files.doneStatus(); done {
		console.New(c.stderr, redact.Redactor{}).Info("done: " + status.Message)
		return nil
	}
	mutex, err := c.files.runAlone()
	if err != nil {
		return err
	}
	defer mutex.Close()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	node, loop, err := c.start(ctx)
	if err != nil {
		status := engine.Status{State: engine.StateStopped, Step: "start", Message: err.Error()}
		console.New(c.stderr, redact.Redactor{}).Info("start: stopped: " + status.Message)
		return errors.Join(errReported, c.files.writeStatus(status))
	}

	began := time.Now()
	err = loop.Run(ctx)
	if ctx.Err() != nil {
		return err // the claim on the name is kept for the next run
	}
	status, _ := c.files.doneStatus()
	if err == nil {
		loop.Report(status)
	}
	// Before the claim goes, or a Node with neither would be taken for one that is done.
	node.Flush(ctx)
	node.Close(ctx)
	defer node.Linger(ctx)
	if err != nil {
		return errReported
	}
	loop.Log.Info(fmt.Sprintf("done: %s, after %.1fs", status.Message, time.Since(began).Seconds()))
	return nil
}

func (c cli) start(ctx context.Context) (*steps.Node, *engine.Engine, error) {
	p, err := c.files.readPlan()
	if err != nil {
		return nil, nil, err
	}
	if err := c.files.fillEndpoint(p); err != nil {
		return nil, nil, err
	}
	j, err := journal.Open(c.files.journal)
	if err != nil {
		return nil, nil, err
	}
	redactor := redact.NewRedactor(p.Secrets.WorkerToken)
	log := console.New(c.stderr, redactor)
	node, err := steps.New(ctx, p, j, log, redactor)
	if err != nil {
		return nil, nil, err
	}
	hooks := &failureHooks{hooks: p.OnFailure, journal: j, log: log, redactor: redactor}
	return node, &engine.Engine{
		Steps:     node.Steps,
		Deadline:  time.Duration(p.Deadline),
		Log:       log,
		Report:    func(status engine.Status) { c.report(log, redactor, node, status) },
		OnFailure: hooks.runOnce,
		Random:    rand.Float64,
	}, nil
}

func (c cli) report(log *slog.Logger, redactor redact.Redactor, node *steps.Node, status engine.Status) {
	status.Message, status.Advice = redactor.Redact(status.Message), redactor.Redact(status.Advice)
	if err := c.files.writeStatus(status); err != nil {
		log.Warn("the status cannot be saved: " + err.Error())
	}
	node.Report(status)
}

// runAlone keeps a second runner off the machine until the returned file is closed.
func (f files) runAlone() (*os.File, error) {
	err := os.MkdirAll(filepath.Dir(f.mutex), 0o755)
	var file *os.File
	if err == nil {
		file, err = os.OpenFile(f.mutex, os.O_CREATE|os.O_RDWR, 0o600)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; run this as root", err)
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = file.Close()
		return nil, errors.New("another runner is at work on this machine; follow it with `joinery-runner wait`")
	}
	return file, nil
}
