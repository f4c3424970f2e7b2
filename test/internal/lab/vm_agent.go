//go:build linux

package lab

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"path/filepath"
	"time"
)

func (vm *VM) agentSocket() string { return filepath.Join(vm.dir, "agent") }

// Run runs a shell script as root through QEMU's guest agent, once that is up, and returns its standard output.
func (vm *VM) Run(ctx context.Context, script string) (string, error) {
	var conn net.Conn
	err := Await(ctx, time.Minute, func(ctx context.Context) (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", vm.agentSocket())
		return err
	})
	if err != nil {
		return "", err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	agent := guestAgent{json.NewEncoder(conn), json.NewDecoder(conn)}

	var process struct {
		PID int `json:"pid"`
	}
	err = agent.call("guest-exec", struct {
		Path    string   `json:"path"`
		Args    []string `json:"arg"`
		Capture bool     `json:"capture-output"`
	}{"/bin/sh", []string{"-ec", script}, true}, &process)
	var status struct {
		Exited           bool
		ExitCode, Signal int
		Stdout           []byte `json:"out-data"`
		Stderr           []byte `json:"err-data"`
	}
	for err == nil && !status.Exited {
		time.Sleep(50 * time.Millisecond)
		err = agent.call("guest-exec-status", process, &status)
	}
	if err == nil && status.ExitCode+status.Signal != 0 {
		err = fmt.Errorf("exit status %d: %s", status.ExitCode, status.Stderr)
	}
	if err != nil {
		return string(status.Stdout), fmt.Errorf("%s: %q: %w", vm.Name, script, err)
	}
	return string(status.Stdout), nil
}

type guestAgent struct {
	requests *json.Encoder
	replies  *json.Decoder
}

func (a guestAgent) call(method string, arguments, result any) error {
	err := a.requests.Encode(struct {
		Execute   string `json:"execute"`
		Arguments any    `json:"arguments"`
	}{method, arguments})
	if err != nil {
		return err
	}
	reply := struct {
		Return any
		Error  *struct{ Desc string }
	}{Return: result}
	if err := a.replies.Decode(&reply); err != nil || reply.Error == nil {
		return err
	}
	return fmt.Errorf("%s: %s", method, reply.Error.Desc)
}
