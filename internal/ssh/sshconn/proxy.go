package sshconn

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

// proxyConn is the standard input and output of a ProxyCommand.
type proxyConn struct {
	cmd     *exec.Cmd
	in, out *os.File
	stderr  lastLines
	end     sync.Once
}

func startProxy(command string) (net.Conn, error) {
	c := &proxyConn{cmd: exec.Command("/bin/sh", "-c", "exec "+command)}
	if runtime.GOOS == "windows" {
		c.cmd = exec.Command("cmd", "/C", command)
	}
	stdin, in, inErr := os.Pipe()
	out, stdout, outErr := os.Pipe()
	defer stdin.Close()
	defer stdout.Close()
	c.in, c.out = in, out
	c.cmd.Stdin, c.cmd.Stdout, c.cmd.Stderr, c.cmd.WaitDelay = stdin, stdout, &c.stderr, time.Second
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = c.cmd.Start()
	}
	if err != nil {
		_, _ = in.Close(), out.Close()
		return nil, faultf(misconfigured, "", "cannot start the ProxyCommand: %v", err)
	}
	return c, nil
}

func (c *proxyConn) Read(p []byte) (int, error)  { return c.out.Read(p) }
func (c *proxyConn) Write(p []byte) (int, error) { return c.in.Write(p) }

func (c *proxyConn) Close() error {
	c.end.Do(func() {
		_, _ = c.in.Close(), c.out.Close()
		_ = c.cmd.Process.Kill()
		_ = c.cmd.Wait() // reports the kill
	})
	return nil
}

// complaint ends the command, and returns its last words.
func (c *proxyConn) complaint() string {
	_ = c.Close()
	return c.stderr.String()
}

func (*proxyConn) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (*proxyConn) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (*proxyConn) SetDeadline(time.Time) error      { return errors.ErrUnsupported }
func (*proxyConn) SetReadDeadline(time.Time) error  { return errors.ErrUnsupported }
func (*proxyConn) SetWriteDeadline(time.Time) error { return errors.ErrUnsupported }
