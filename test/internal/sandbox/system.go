//go:build linux

// Package sandbox runs a whole operating system in namespaces, without changing
// the host's network, mount table or global settings. It knows nothing of Kubernetes.
package sandbox

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

var environment = []string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin", "HOME=/root"}

// confine goes before every command in a sandbox. It takes away the
// capabilities that reach past namespaces to the host's kernel and clock.
var confine = []string{"/usr/bin/setpriv", "--bounding-set=-sys_module,-sys_time,-sys_rawio,-syslog,-audit_control,-audit_read"}

// Hardware is what a system is booted on.
type Hardware struct {
	Disk   *Disk
	Net    *Netns
	Cgroup Cgroup
	// Console is the path of the terminal that becomes /dev/console.
	Console string
	BootID  string
}

// System is one boot of a disk, with systemd as its first process.
type System struct {
	// Root reaches the running system's files, /run included.
	Root Root

	cmd    *exec.Cmd
	cgroup Cgroup
	power  io.WriteCloser
	exited chan struct{}
}

// Assemble does the slow part of a boot and stops just short of systemd, so
// that many systems can be started together.
func Assemble(hw Hardware) (*System, error) {
	config, err := json.Marshal(initConfig{Root: hw.Disk.mountpoint, Cgroup: hw.Cgroup, Console: hw.Console, BootID: hw.BootID})
	if err != nil {
		return nil, err
	}
	report, reporter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer report.Close()

	cmd := &exec.Cmd{Path: "/proc/self/exe", Args: []string{initName, string(config)}, Env: environment, Stderr: reporter}
	s := &System{cmd: cmd, cgroup: hw.Cgroup, exited: make(chan struct{})}
	if s.power, err = cmd.StdinPipe(); err == nil {
		err = hw.Disk.start(cmd, hw.Net, syscall.SysProcAttr{
			Cloneflags: syscall.CLONE_NEWNS | syscall.CLONE_NEWPID | syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC,
		})
	}
	reporter.Close()
	if err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // being killed is the normal end
		close(s.exited)
	}()

	if line, _ := bufio.NewReader(report).ReadString('\n'); line != initReady {
		err = fmt.Errorf("assembling the system: %q", line)
	} else {
		s.Root, err = openRoot(fmt.Sprintf("/proc/%d/root", s.PID()))
	}
	if err != nil {
		return nil, errors.Join(err, s.Kill())
	}
	return s, nil
}

// Start starts systemd.
func (s *System) Start() error {
	_, err := s.power.Write([]byte{1})
	return errors.Join(err, s.power.Close())
}

// PID is the first process's ID on the host.
func (s *System) PID() int { return s.cmd.Process.Pid }

// Running is false once the system has been killed or has shut itself down.
func (s *System) Running() bool {
	select {
	case <-s.exited:
		return false
	default:
		return true
	}
}

// Kill ends every process in the system and waits until they are gone.
func (s *System) Kill() error {
	_ = s.cmd.Process.Kill() // fails only if it has ended already
	err := within(time.Minute, func() error {
		s.cgroup.thawV1()
		select {
		case <-s.exited:
			return nil
		default:
			return errors.New("the system's processes do not die")
		}
	})
	if err != nil {
		return err
	}
	_ = s.Root.Close() // unset if the system was never assembled
	return nil
}

// Enter returns a command that runs in the system whose first process is pid.
func Enter(ctx context.Context, pid int, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "nsenter", "--target", strconv.Itoa(pid), "--all", "--root", "--wd", "--")
	cmd.Args = append(append(cmd.Args, confine...), args...)
	cmd.Env = append([]string(nil), environment...)
	return cmd
}
