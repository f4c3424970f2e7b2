//go:build linux

package lab

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/google/uuid"

	"github.com/joinery/joinery/test/internal/sandbox"
)

var (
	errOff       = errors.New("the machine is off")
	errDestroyed = errors.New("the machine has been destroyed")
)

// boot is what lasts from power-on to power-off.
type boot struct {
	sandbox.Hardware
	system *sandbox.System
	frozen bool
}

// Boot switches the machines on together. It returns as systemd starts.
func Boot(machines ...*Machine) error {
	if err := each(machines, (*Machine).assemble); err != nil {
		return err
	}
	return each(machines, func(m *Machine) error {
		return m.whileOn(func(b *boot) error {
			m.Console.powerOn(b.BootID)
			return b.system.Start()
		})
	})
}

// Boot switches the machine on.
func (m *Machine) Boot() error { return Boot(m) }

func (m *Machine) assemble() error {
	if m.destroyed() {
		return errDestroyed
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.boot != nil && m.boot.system.Running() {
		return errors.New("the machine is on already")
	}
	// A machine that shut itself down still has its network and its cgroup.
	if err := m.powerOff(); err != nil {
		return err
	}
	ns, err := m.lab.network.plug(m.Address, m.dualStack)
	if err != nil {
		return err
	}
	b := &boot{Hardware: sandbox.Hardware{
		Disk: m.disk, Net: ns, Cgroup: m.cgroup(), Console: m.Console.terminal.Name(), BootID: uuid.NewString(),
	}}
	m.boot = b
	if m.lab.image.stock {
		// A stock system does not forward until it is told to.
		err = errors.Join(ns.Sysctl("ipv4/ip_forward", "0"), ns.Sysctl("ipv6/conf/all/forwarding", "0"),
			ns.Sysctl("bridge/bridge-nf-call-iptables", "0"))
	}
	if err = errors.Join(err, m.Firewall.attach(ns), b.Cgroup.Create()); err == nil {
		b.system, err = sandbox.Assemble(b.Hardware)
	}
	if err != nil {
		return errors.Join(err, m.powerOff())
	}
	return os.WriteFile(filepath.Join(m.dir, pidFile), []byte(strconv.Itoa(b.system.PID())), 0o600)
}

func (m *Machine) cgroup() sandbox.Cgroup { return m.lab.cgroup.Child(m.Name) }

// Kill cuts the power: no process gets to clean up, and no peer is told that a
// connection has ended. Unlike in a real power cut, unsynced writes survive.
func (m *Machine) Kill() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.powerOff()
}

func (m *Machine) powerOff() error {
	b := m.boot
	if b == nil {
		return nil
	}
	m.boot = nil
	var errs []error
	if b.system != nil {
		// Frozen first, the machine does nothing more while its cable is pulled.
		errs = append(errs, b.Cgroup.Freeze())
	}
	errs = append(errs, m.lab.network.unplug(m.Address))
	if b.system != nil {
		errs = append(errs, b.system.Kill())
		m.Console.note("power off")
	}
	m.clients.disconnect()
	return errors.Join(append(errs, m.Firewall.detach(), b.Net.Close(), b.Cgroup.Remove())...)
}

// Reboot kills the machine and boots it again.
func (m *Machine) Reboot() error {
	if err := m.Kill(); err != nil {
		return fmt.Errorf("%s: %w", m.Name, err)
	}
	return m.Boot()
}

// Freeze pauses every process on the machine. Its clock runs on, and its kernel still answers packets.
func (m *Machine) Freeze() error {
	return m.whileOn(func(b *boot) error {
		b.frozen = true
		defer m.Console.note("frozen")
		return b.Cgroup.Freeze()
	})
}

// Thaw undoes Freeze.
func (m *Machine) Thaw() error {
	return m.whileOn(func(b *boot) error {
		b.frozen = false
		m.Console.note("thawed")
		return b.Cgroup.Thaw()
	})
}

// Running reports whether the machine is on and not frozen.
func (m *Machine) Running() bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.boot != nil && m.boot.system.Running() && !m.boot.frozen
}

// BootID is this boot's ID, as the kubelet reports it. It is empty while the machine is off.
func (m *Machine) BootID() string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.boot == nil {
		return ""
	}
	return m.boot.BootID
}

func (m *Machine) whileOn(f func(*boot) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.boot == nil || !m.boot.system.Running() {
		return errOff
	}
	return f(m.boot)
}
